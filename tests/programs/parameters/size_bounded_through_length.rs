//! The size is compared only with a length, and that with a constant, so sizes near it are special.
//@ known-miss: unproved: a size that is bounded through another number is tried at few values

use std::mem::MaybeUninit;

pub fn stash<T: Copy>(value: T, limit: usize) {
    let mut room = MaybeUninit::<[u8; 20]>::uninit();
    if size_of::<T>() <= limit && limit <= 20 {
        unsafe { room.as_mut_ptr().cast::<T>().write_unaligned(value) }
    }
}
