//! The callback's argument has a lifetime that the caller picks, so it can keep a temporary.

pub fn with_encoded<«'a, ¦»F: FnOnce(&«'a ¦»[u8])>(byte: u8, f: F) {
    let buffer = vec![byte, b'\n'];
    let view = unsafe { std::slice::from_raw_parts(buffer.as_ptr(), buffer.len()) };
    f(view) //~ use-after-free
}
