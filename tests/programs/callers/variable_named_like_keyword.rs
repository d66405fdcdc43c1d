//! The calls that trigger a fault name no variable with a keyword, such as `ref`.

pub struct UnsafeRef(*const u8);

impl UnsafeRef {
    pub fn new() -> UnsafeRef {
        UnsafeRef(«std::ptr::null()¦&0»)
    }

    pub fn get(&self) -> u8 {
        unsafe { *self.0 } //~ null-deref
    }
}
