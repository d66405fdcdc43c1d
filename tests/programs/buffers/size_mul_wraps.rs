//! Rows times columns wraps in release builds.

pub struct Grid {
    cells: Vec<u8>,
    rows: usize,
    cols: usize,
}

impl Grid {
    pub fn new(rows: usize, cols: usize) -> Self {
        Grid { cells: vec![0; rows * cols], rows, cols }
    }

    pub fn get(&self, r: usize, c: usize) -> u8 {
        assert!(r < self.rows && c < self.cols);
        let at = r * self.cols + c;
        «¦assert!(at < self.cells.len());»
        unsafe { *self.cells.get_unchecked(at) } //~ out-of-bounds
    }
}
