//! A Vec is given a length without its bytes being written.

pub fn blank(len: usize) -> Vec<u8> { //~ uninit-read
    let mut bytes = Vec::with_capacity(len);
    «¦unsafe { std::ptr::write_bytes(bytes.as_mut_ptr(), 0, len) };»
    unsafe { bytes.set_len(len) }; //~ uninit-read
    bytes
}
