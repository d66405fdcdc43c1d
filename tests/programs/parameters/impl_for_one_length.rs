// A method exists for just one value of the const parameter, and breaks what the others rely on.
pub struct Table<const N: usize> {
    bytes: [u8; N],
    used: usize,
}

impl<const N: usize> Table<N> {
    pub fn new() -> Self {
        Table { bytes: [0; N], used: 0 }
    }

    pub fn last(&self) -> Option<u8> {
        Some(unsafe { *self.bytes.get_unchecked(self.used.checked_sub(1)?) }) //~ out-of-bounds
    }
}

impl Table<2> {
    pub fn fill(&mut self) {
        self.used = «3¦2»;
    }
}
