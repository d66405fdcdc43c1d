//! An array of any length holds references to elements, whose keys a loop has shown to differ.

use std::mem::MaybeUninit;

pub fn pick<const N: usize>(items: &mut [u32], keys: [usize; N]) -> Option<[&mut u32; N]> {
    for later in 0..N {
        for earlier in «later.saturating_sub(1)¦0»..later {
            if keys[earlier] == keys[later] {
                return None;
            }
        }
    }
    let mut picked = MaybeUninit::<[&mut u32; N]>::uninit();
    let (start, slots) = (items.as_mut_ptr(), picked.as_mut_ptr().cast::<&mut u32>());
    for at in 0..N {
        if keys[at] >= items.len() {
            return None;
        }
        unsafe { slots.add(at).write(&mut *start.add(keys[at])) };
    }
    Some(unsafe { picked.assume_init() }) //~ aliasing
}
