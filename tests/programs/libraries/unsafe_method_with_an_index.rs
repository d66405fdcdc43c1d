//! An unsafe method with no contract is tried on each value that safe code can hold, with an index within the length.
//@ known-miss: missed: a fault under an inferred precondition is not reported

pub struct Table<T> {
    rows: Vec<Option<T>>,
}

impl<T> Table<T> {
    pub fn new() -> Self {
        Table { rows: Vec::new() }
    }

    pub fn push(&mut self, row: Option<T>) {
        self.rows.push(row);
    }

    pub unsafe fn row(&self, index: usize) -> Option<&T> {
        let slot = unsafe { self.rows.as_ptr().add(index) };
        unsafe { &*slot.add(«1¦0») }.as_ref() //~ out-of-bounds
    }
}
