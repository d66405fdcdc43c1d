//! A callback may keep a reference while it makes another call, though both calls do nothing at any other time.

use std::cell::{Cell, UnsafeCell};

pub struct Vault {
    secret: UnsafeCell<Box<u8>>,
    is_open: Cell<bool>,
}

struct Close<'a>(&'a Cell<bool>);

impl Drop for Close<'_> {
    fn drop(&mut self) {
        self.0.set(false)
    }
}

impl Vault {
    pub fn new() -> Vault {
        Vault { secret: UnsafeCell::new(Box::new(0)), is_open: Cell::new(false) }
    }

    pub fn opened(&self, work: impl FnOnce()) {
        let _close = Close(&self.is_open);
        self.is_open.set(true);
        work()
    }

    pub fn secret(&self) -> Option<&u8> { //~ use-after-free
        self.is_open.get().then(|| unsafe { &**self.secret.get() })
    }

    pub fn renew(&«¦mut »self) {
        if self.is_open.get() {
            unsafe { *self.secret.get() = Box::new(1) }
        }
    }
}
