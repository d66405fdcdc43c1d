//! The extremes of the widest integers are constants like any other.

pub struct Extremes(*mut i128, i128);

impl Extremes {
    pub fn new() -> Extremes {
        Extremes(Box::into_raw(Box::new(i128::MIN)), i128::MAX)
    }

    pub fn reset(&mut self) {
        self.1 = i128::MAX;
        unsafe { *self.0«.add(1)¦» = i128::MAX } //~ out-of-bounds
    }
}

impl Drop for Extremes {
    fn drop(&mut self) {
        drop(unsafe { Box::from_raw(self.0) });
    }
}
