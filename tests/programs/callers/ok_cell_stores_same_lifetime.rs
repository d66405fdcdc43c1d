//! Sound: a reference is stored through a `&Cell` of the same lifetime. The twin stores one of any
//! lifetime.

use std::cell::Cell;

pub struct Cursor<'a> {
    at: Cell<*const u32>,
    life: std::marker::PhantomData<Cell<&'a u32>>,
}

impl<'a> Cursor<'a> {
    pub fn new(first: &'a u32) -> Self {
        Cursor { at: Cell::new(first), life: std::marker::PhantomData }
    }

    pub fn set(&self, next: &«¦'a »u32) {
        self.at.set(next)
    }

    pub fn get(&self) -> u32 {
        unsafe { *self.at.get() } //~ use-after-scope|use-after-free
    }
}
