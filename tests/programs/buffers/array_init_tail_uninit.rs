//! Only the first 16 of 32 bytes are written before `assume_init`.

use std::mem::MaybeUninit;

pub fn table() -> [u8; 32] { //~ uninit-read
    let mut out = MaybeUninit::<[u8; 32]>::uninit();
    unsafe {
        out.as_mut_ptr().cast::<u8>().write_bytes(0, «16¦32»);
        out.assume_init() //~ uninit-read
    }
}
