//! Only types of 17 to 20 bytes take the short path and overrun it.

use std::mem::MaybeUninit;

pub fn stash<T: Copy>(value: T) {
    let mut room = MaybeUninit::<[u8; «16¦20»]>::uninit();
    if size_of::<T>() <= 20 {
        unsafe { room.as_mut_ptr().cast::<T>().write_unaligned(value) } //~ out-of-bounds
    }
}
