//! Shared methods run while a result is borrowed.

pub struct Slot(std::cell::Cell<*mut u8>);

impl Slot {
    pub fn new() -> Slot {
        Slot(std::cell::Cell::new(Box::into_raw(Box::new(0))))
    }

    pub fn get(&self) -> &u8 {
        unsafe { &*self.0.get() } //~ use-after-free
    }

    pub fn renew(&«¦mut »self) {
        drop(unsafe { Box::from_raw(self.0.replace(Box::into_raw(Box::new(0)))) })
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        drop(unsafe { Box::from_raw(self.0.get()) })
    }
}
