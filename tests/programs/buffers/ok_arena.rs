//! An arena must never grow a chunk that it has lent from.

use std::cell::RefCell;

pub struct Arena<T> {
    chunks: RefCell<Vec<Vec<T>>>,
}

impl<T> Arena<T> {
    pub fn new() -> Self {
        Arena { chunks: RefCell::new(Vec::new()) }
    }

    #[allow(clippy::mut_from_ref)]
    pub fn alloc(&self, v: T) -> &mut T {
        let mut chunks = self.chunks.borrow_mut();
        if chunks.last().map_or(true, |c| c.len() «>¦==» c.capacity()) {
            chunks.push(Vec::with_capacity(«1¦8»))
        }
        let c = chunks.last_mut().unwrap();
        let i = c.len();
        c.push(v);
        unsafe { &mut *c.as_mut_ptr().add(i) } //~ use-after-free
    }
}
