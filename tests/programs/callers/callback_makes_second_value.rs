//! Code that is called back makes another value, by calls that call back too, and passes that.

use std::cell::Cell;

pub struct Pick(Cell<u8>);

impl Pick {
    pub fn new() -> Pick {
        Pick(Cell::new(0))
    }

    pub fn follow(&self, other: &Pick) {
        self.0.set((other.0.get() + 1)«¦ & 3»)
    }

    pub fn read(&self, mut pause: impl FnMut()) -> u8 {
        pause();
        pause();
        unsafe { *[1, 2, 3, 4].get_unchecked(usize::from(self.0.get())) } //~ out-of-bounds
    }
}
