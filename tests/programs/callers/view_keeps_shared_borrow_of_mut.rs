//! A view holds a pointer into a Vec, but its lifetime is tied to the other argument.

use std::marker::PhantomData;

pub struct Finder<'a> {
    hay: *const u8,
    len: usize,
    needle: &'a u8,
    life: PhantomData<&'a [u8]>,
}

impl<'a> Finder<'a> {
    pub fn new(hay: &«¦'a »[u8], needle: &'a u8) -> Self {
        Finder { hay: hay.as_ptr(), len: hay.len(), needle, life: PhantomData }
    }

    pub fn starts(&self) -> bool {
        self.len > 0 && unsafe { *self.hay } == *self.needle //~ use-after-free
    }
}
