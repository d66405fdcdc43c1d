//! A caller writes any value through a mutable result.

pub struct Table {
    cells: [u8; 4],
    index: usize,
}

impl Table {
    pub fn new() -> Table {
        Table { cells: [0; 4], index: 3 }
    }

    pub fn get(&self) -> u8 {
        unsafe { *self.cells.as_ptr().add(self.index) } //~ out-of-bounds
    }

    pub fn index(&mut self) -> &«mut ¦»usize {
        &«mut ¦»self.index
    }
}
