//! After `collect` the capacity is taken to equal the length, but collecting in place keeps the old
//! block.

pub struct Frozen {
    ptr: *mut u8,
    len: usize,
}

impl Frozen {
    pub fn new(bytes: Vec<u8>) -> Self {
        let masked: Vec<u8> = bytes.into_iter().map(|b| b & 127).collect();
        let mut masked = std::mem::ManuallyDrop::new(masked«¦.into_boxed_slice()»);
        Frozen { ptr: masked.as_mut_ptr(), len: masked.len() }
    }

    pub fn into_vec(self) -> Vec<u8> {
        let this = std::mem::ManuallyDrop::new(self);
        unsafe { Vec::from_raw_parts(this.ptr, this.len, this.len) } //~ mismatched-free
    }
}

impl Drop for Frozen {
    fn drop(&mut self) {
        unsafe { drop(Vec::from_raw_parts(self.ptr, self.len, self.len)) } //~ mismatched-free
    }
}
