//! The elements that a slice or a vector is given must have been written, even if nothing reads them.
//@ known-miss: missed: a run checks an element only when it is read

use std::mem::{ManuallyDrop, MaybeUninit};

pub fn lengthened() -> usize {
    let mut items = Vec::<u32>::with_capacity(2);
    unsafe {
        items.as_mut_ptr().write(1);
        «¦items.as_mut_ptr().add(1).write(2);»
        items.set_len(2); //~ uninit-read
    }
    items.len()
}

pub fn slice() -> usize {
    let items = [MaybeUninit::new(1u32), MaybeUninit::uninit()];
    unsafe { std::slice::from_raw_parts(items.as_ptr().cast::<u32>(), «2¦1») }.len() //~ uninit-read
}

pub fn vector() -> usize {
    let mut old = ManuallyDrop::new(Vec::<u32>::with_capacity(2));
    old.push(1);
    unsafe { Vec::from_raw_parts(old.as_mut_ptr(), «2¦1», old.capacity()) }.len() //~ uninit-read
}
