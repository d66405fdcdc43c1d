//! Only the path for large values drops twice; large values with destructors exist.
//@ known-miss: UNSOUND: a type parameter is tried at only a few sizes

use std::mem::{ManuallyDrop, size_of};

pub fn into_box<T>(value: T) -> Box<T> {
    if size_of::<T>() <= 16 {
        return Box::new(value);
    }
    let mut slot = Box::new(std::mem::MaybeUninit::<T>::uninit());
    unsafe {
        std::ptr::copy_nonoverlapping(&value, slot.as_mut_ptr(), 1);
        Box::from_raw(Box::into_raw(slot) as *mut T)
    }
} //~ double-free|use-after-free
