//! A word holds a small number, or a pointer that is shifted right under a tag. The twin shifts it back too far.

pub struct Number(usize);

const TAG: usize = 1 << 63;

impl Number {
    pub fn new(value: u64) -> Number {
        if value < TAG as u64 {
            return Number(value as usize);
        }
        Number(Box::into_raw(Box::new(value)) as usize >> 1 | TAG)
    }

    fn boxed(&self) -> Option<*mut u64> {
        (self.0 & TAG != 0).then(|| (self.0 << «2¦1») as *mut u64)
    }

    pub fn get(&self) -> u64 {
        match self.boxed() {
            Some(boxed) => unsafe { *boxed }, //~ out-of-bounds
            None => self.0 as u64,
        }
    }
}

impl Drop for Number {
    fn drop(&mut self) {
        if let Some(boxed) = self.boxed() {
            drop(unsafe { Box::from_raw(boxed) }) //~ invalid-free
        }
    }
}
