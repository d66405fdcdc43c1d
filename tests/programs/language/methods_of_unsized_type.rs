//! A transparent wrapper of a slice has methods.
//@ known-miss: unproved: the client keeps only the address of a value that it calls

#[repr(transparent)]
pub struct Bytes([u8]);

impl Bytes {
    pub fn new(all: &mut [u8]) -> &mut Bytes {
        unsafe { std::mem::transmute(all) }
    }

    pub fn clear(&mut self) {
        unsafe { self.0.as_mut_ptr().write_bytes(0, self.0.len()) }
    }
}
