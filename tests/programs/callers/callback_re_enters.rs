//! A callback may call `renew` while it holds what `with` lent it.

pub struct Slot(std::cell::Cell<*mut u8>);

impl Slot {
    pub fn new() -> Slot {
        Slot(std::cell::Cell::new(Box::into_raw(Box::new(0))))
    }

    pub fn renew(&«¦mut »self) {
        drop(unsafe { Box::from_raw(self.0.replace(Box::into_raw(Box::new(0)))) })
    }

    pub fn with(&self, f: impl FnOnce(&u8)) {
        f(unsafe { &*self.0.get() }) //~ use-after-free
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        drop(unsafe { Box::from_raw(self.0.get()) })
    }
}
