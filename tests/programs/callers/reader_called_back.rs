//! A callback may call a method that only reads, while the value is halfway through another.

use std::cell::Cell;

pub struct Meter {
    readings: [u8; 4],
    count: Cell<usize>,
}

struct Restore<'a>(&'a Cell<usize>);

impl Drop for Restore<'_> {
    fn drop(&mut self) {
        self.0.set(4)
    }
}

impl Meter {
    pub fn new() -> Meter {
        Meter { readings: [0; 4], count: Cell::new(4) }
    }

    pub fn muted(&self, work: impl FnOnce()) {
        let _restore = Restore(&self.count);
        self.count.set(«0¦1»);
        work()
    }

    pub fn latest(&self) -> u8 {
        unsafe { *self.readings.get_unchecked(self.count.get().wrapping_sub(1)) } //~ out-of-bounds
    }
}
