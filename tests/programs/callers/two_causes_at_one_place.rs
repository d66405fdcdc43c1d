//! Two causes of a fault at one place are both reported: `close` and `reset` each free the byte.

pub struct Slot(*mut u8);

impl Slot {
    pub fn new() -> Self {
        Slot(Box::into_raw(Box::new(0)))
    }

    pub fn get(&self) -> u8 {
        unsafe { *self.0 } //~ use-after-free
    }

    pub fn close(&mut self) {
        «drop(unsafe { Box::from_raw(self.0) })¦unsafe { *self.0 = 0 }»
    }

    pub fn reset(&mut self) {
        «drop(unsafe { Box::from_raw(self.0) })¦unsafe { *self.0 = 0 }»
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        drop(unsafe { Box::from_raw(self.0) })
    }
}
