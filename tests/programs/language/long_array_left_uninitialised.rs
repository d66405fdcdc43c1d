//! Only the last of a hundred elements is not written.

use std::mem::MaybeUninit;

pub fn zeros() -> [u8; 100] {
    let mut bytes = MaybeUninit::<[u8; 100]>::uninit();
    unsafe {
        bytes.as_mut_ptr().cast::<u8>().write_bytes(0, «99¦100»);
        bytes.assume_init() //~ uninit-read
    }
}
