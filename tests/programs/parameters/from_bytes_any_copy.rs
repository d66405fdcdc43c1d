//! Any `Copy` type is read from bytes, references included.
//@ known-miss: UNSOUND: a `Copy` parameter is never a type with invalid values

pub fn from_bytes<T: Copy>(bytes: &[u8]) -> Option<T> {
    if bytes.len() < std::mem::size_of::<T>() {
        return None;
    }
    Some(unsafe { std::ptr::read_unaligned(bytes.as_ptr() as *const T) }) //~ invalid-value
}
