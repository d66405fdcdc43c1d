//! A reference that borrows nothing takes its block with it.

pub struct Owner(*mut u8);

impl Owner {
    pub fn new() -> Owner {
        Owner(Box::into_raw(Box::new(0))) //~ memory-leak
    }

    pub fn leak<'a>(self) -> Option<&'a mut u8> {
        let _byte = unsafe { &mut *std::mem::ManuallyDrop::new(self).0 };
        «None¦Some(_byte)»
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        drop(unsafe { Box::from_raw(self.0) })
    }
}
