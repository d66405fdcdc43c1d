//! The storage is a slice of a type with a hidden field, and the result borrows it.

use std::marker::PhantomData;

#[derive(Clone, Copy)]
pub struct Word(u64);

impl Word {
    pub fn zero() -> Word {
        Word(0)
    }
}

pub struct Counter<'a> {
    cell: *mut u64,
    storage: PhantomData<&'a mut [Word]>,
}

impl<'a> Counter<'a> {
    pub fn inside(storage: &«¦'a »mut [Word]) -> Counter<'a> {
        Counter { cell: &mut storage[0].0, storage: PhantomData }
    }

    pub fn bump(&mut self) {
        unsafe { *self.cell ^= 1 } //~ use-after-free
    }
}
