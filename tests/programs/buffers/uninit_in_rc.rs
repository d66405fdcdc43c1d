//! Uninitialised bytes are handed out inside an `Rc`.

use std::rc::Rc;

pub fn blank(len: usize) -> Rc<Vec<u8>> { //~ uninit-read
    let mut bytes = Vec::with_capacity(len);
    «¦unsafe { std::ptr::write_bytes(bytes.as_mut_ptr(), 0, len) };»
    unsafe { bytes.set_len(len) }; //~ uninit-read
    Rc::new(bytes)
}
