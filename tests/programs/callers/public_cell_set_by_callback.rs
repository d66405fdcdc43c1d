//! A callback may set a public field of the value that calls it.

use std::cell::Cell;

pub struct Dial {
    pub position: Cell<usize>,
    labels: Box<[u8; 4]>,
}

impl Dial {
    pub fn new() -> Dial {
        Dial { position: Cell::new(0), labels: Box::new([0; 4]) }
    }

    pub fn label(&self, log: fn()) -> u8 {
        «¦log();»
        assert!(self.position.get() < 4);
        «log();¦»
        unsafe { *self.labels.get_unchecked(self.position.get()) } //~ out-of-bounds
    }
}
