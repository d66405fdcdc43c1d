//! Any `Copy` type is read from bytes, references included.

pub fn from_bytes<T: Copy>(bytes: &[u8]) -> Option<«T¦std::mem::MaybeUninit<T>»> {
    if bytes.len() < std::mem::size_of::<T>() {
        return None;
    }
    Some(unsafe { std::ptr::read_unaligned(bytes.as_ptr() as *const «T¦std::mem::MaybeUninit<T>») }) //~ invalid-value
}
