//! What is lent to a caller's closure is read through std's types with hidden fields.
//@ every-marker

use std::ffi::CString;
use std::num::NonZeroU8;

fn unwritten(capacity: usize) -> Vec<u8> {
    let mut bytes = «Vec::with_capacity(capacity)¦vec![1; capacity]»;
    unsafe { bytes.set_len(1) };
    bytes
}

pub fn string(read: impl Fn(&String)) {
    read(&unsafe { String::from_utf8_unchecked(unwritten(1)) }) //~ uninit-read
}

pub fn c_string(read: impl Fn(&CString)) {
    read(&unsafe { CString::from_vec_unchecked(unwritten(2)) }) //~ uninit-read
}

pub fn non_zero(read: impl Fn(&NonZeroU8)) {
    read(unsafe { &*unwritten(1).as_ptr().cast() }) //~ uninit-read
}
