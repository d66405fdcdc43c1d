//! A table is zero-filled on the belief that all zeroes is `None` for `Option<Vec<u8>>`.

pub struct Table {
    slots: [Option<Vec<u8>>; 2],
}

impl Table {
    pub fn new() -> Self {
        Table { slots: «unsafe { std::mem::zeroed() }¦unsafe { std::mem::transmute([None::<Vec<u8>>, None]) }» } //~ invalid-value|null-deref
    }

    pub fn put(&mut self, i: usize, bytes: Vec<u8>) {
        self.slots[i] = Some(bytes)
    }

    pub fn get(&self, i: usize) -> Option<&Vec<u8>> {
        self.slots[i].as_ref()
    }
}
