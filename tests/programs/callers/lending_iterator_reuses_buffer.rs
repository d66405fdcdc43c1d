//! An iterator's items point at its own buffer, which the next call replaces.

use std::marker::PhantomData;

pub struct Lines<'a> {
    input: &'a [u8],
    current: Box<u8>,
    life: PhantomData<&'a u8>,
}

impl<'a> Lines<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        Lines { input, current: Box::new(0), life: PhantomData }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = &'a u8;

    fn next(&mut self) -> Option<&'a u8> { //~ use-after-free
        let (first, rest) = self.input.split_first()?;
        self.input = rest;
        self.current = Box::new(*first);
        Some(unsafe { &*(&*«self.current¦Box::leak(Box::new(*first))» as *const u8) }) //~ use-after-free
    }
}
