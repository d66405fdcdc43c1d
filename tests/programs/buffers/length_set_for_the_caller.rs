//! An unsafe function may lengthen a vector, and leave the writing to its caller.

use std::mem::MaybeUninit;

unsafe fn extra(items: &mut Vec<u32>) -> &mut MaybeUninit<u32> {
    items.reserve(1);
    let length = items.len();
    items.set_len(length + 1);
    &mut *items.as_mut_ptr().add(length).cast()
}

pub fn with_zero(mut items: Vec<u32>) -> u32 {
    let _room = unsafe { extra(&mut items) };
    «¦_room.write(0);»
    items[items.len() - 1] + 1 //~ uninit-read
}
