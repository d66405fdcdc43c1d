//! Only the path for large values drops twice; large values with destructors exist.

use std::mem::{ManuallyDrop, size_of};

pub fn into_box<T>(value: T) -> Box<T> { //~ double-free|use-after-free
    if size_of::<T>() <= 16 {
        return Box::new(value);
    }
    let mut slot = Box::new(std::mem::MaybeUninit::<T>::uninit());
    unsafe {
        std::ptr::copy_nonoverlapping(&value, slot.as_mut_ptr(), 1);
        «¦let _ = ManuallyDrop::new(value);»
        Box::from_raw(Box::into_raw(slot) as *mut T)
    }
} //~ double-free|use-after-free
