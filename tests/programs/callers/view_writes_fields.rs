//! What a view does to the fields of a neighbouring type counts.

pub struct Table {
    cells: [u8; 4],
    index: usize,
}

impl Table {
    pub fn new() -> Table {
        Table { cells: [0; 4], index: 0 }
    }

    pub fn get(&self) -> u8 {
        unsafe { *self.cells.as_ptr().add(self.index) } //~ out-of-bounds
    }
}

pub struct Other<'a>(&'a mut Table);

impl<'a> Other<'a> {
    pub fn new(table: &'a mut Table) -> Self {
        Other(table)
    }

    pub fn set(&mut self) {
        self.0.index = «400¦3»
    }
}
