//! A handle that can be copied is freed through each copy.

«#[derive(Clone, Copy)]
¦»pub struct Handle(*mut u8);

impl Handle {
    pub fn new() -> Handle {
        Handle(Box::into_raw(Box::new(0)))
    }

    pub fn free(self) {
        drop(«unsafe { Box::from_raw(self.0) }¦self») //~ double-free|use-after-free
    }
}«¦

impl Drop for Handle {
    fn drop(&mut self) {
        drop(unsafe { Box::from_raw(self.0) })
    }
}»
