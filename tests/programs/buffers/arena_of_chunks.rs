//! A chunk that has lent a value is put aside when it is full, and never grows.

use std::cell::RefCell;

pub struct Pool(RefCell<Chunks>);

struct Chunks {
    open: Vec<u32>,
    full: Vec<Vec<u32>>,
}

impl Pool {
    pub fn new() -> Pool {
        Pool(RefCell::new(Chunks { open: Vec::new(), full: Vec::new() }))
    }

    pub fn add(&self, make: impl FnOnce() -> u32) -> &mut u32 {
        let value = make();
        let chunks = &mut *self.0.borrow_mut();
        if chunks.open.len() «>¦==» chunks.open.capacity() {
            let next = Vec::with_capacity(2 * chunks.open.capacity() + 1);
            chunks.full.push(std::mem::replace(&mut chunks.open, next));
        }
        chunks.open.push(value);
        unsafe { &mut *chunks.open.as_mut_ptr().add(chunks.open.len() - 1) } //~ use-after-free
    }
}
