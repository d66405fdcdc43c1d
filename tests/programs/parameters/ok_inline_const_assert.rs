//! An inline const block rules out values that do not fit a word.

use std::mem::{MaybeUninit, align_of, size_of};

pub fn through_word<T: Copy>(value: T) -> T {
    const { assert!(size_of::<T>() <= «24¦8» && align_of::<T>() <= 8) };
    let mut word = MaybeUninit::<u64>::uninit();
    unsafe {
        (word.as_mut_ptr() as *mut T).write(value); //~ out-of-bounds
        (word.as_ptr() as *const T).read()
    }
}
