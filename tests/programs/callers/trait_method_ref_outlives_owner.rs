//! A slice from a caller's trait method is read after its owner is dropped.

pub trait Source {
    fn bytes(&self) -> &[u8];
}

pub fn first_byte<S: Source>(source: S) -> Option<u8> {
    let chunk = source.bytes();
    if chunk.is_empty() {
        return None;
    }
    let ptr = chunk.as_ptr();
    «drop(source);¦»
    Some(unsafe { *ptr }) //~ use-after-free
}
