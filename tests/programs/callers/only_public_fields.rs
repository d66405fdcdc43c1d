//! A type with only public fields is dropped with any values in them.

pub struct Index(pub u8);

impl Drop for Index {
    fn drop(&mut self) {
        let _byte = unsafe { *[0u8; 4].as_ptr().add(self.0«¦.min(3)» as usize) }; //~ out-of-bounds
    }
}

pub fn harmless() {
    let _index = Index(0);
}
