//! An owner must be made from a block of the global allocator that has its layout, even if it is never
//! dropped.
//@ known-miss: possible: a run checks the block only when it is freed

use std::ffi::CString;
use std::mem::ManuallyDrop;
use std::rc::Rc;

pub fn boxed() -> u32 {
    let place = «&mut 1u32 as *mut u32¦Box::into_raw(Box::new(1u32))»;
    *Box::leak(unsafe { Box::from_raw(place) }) //~ invalid-free
}

pub fn vector() -> usize {
    let mut owner = Box::new([1u8, 2, 3]);
    let view = unsafe { Vec::from_raw_parts(owner.as_mut_ptr(), 2, «2¦3») }; //~ mismatched-free
    ManuallyDrop::new(view).len()
}

pub fn text() {
    let text = Box::into_raw(Box::new([1u8, «0¦1», 0])).cast::<std::ffi::c_char>();
    unsafe {
        let text = CString::from_raw(text).into_raw(); //~ mismatched-free
        drop(Box::from_raw(text.cast::<[u8; 3]>()));
    }
}

pub fn counted() -> usize {
    let owner = Rc::new([1u64, 2]);
    let view = unsafe { Rc::from_raw(Rc::as_ptr(&owner).cast::<[u64; «1¦2»]>()) }; //~ mismatched-free
    ManuallyDrop::new(view).len()
}
