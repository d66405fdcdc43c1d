//! Sound: an invariant lifetime brands each index with the one slice that it was checked against.
//@ known-miss: unproved: what a callback does with a value is not modelled

use std::marker::PhantomData;

type Brand<'id> = PhantomData<fn(&'id ()) -> &'id ()>;

pub struct Table<'id> {
    data: Vec<u8>,
    brand: Brand<'id>,
}

#[derive(Clone, Copy)]
pub struct Index<'id> {
    at: usize,
    brand: Brand<'id>,
}

pub fn scope<R>(data: Vec<u8>, f: impl for<'id> FnOnce(Table<'id>) -> R) -> R {
    f(Table { data, brand: PhantomData })
}

impl<'id> Table<'id> {
    pub fn check(&self, at: usize) -> Option<Index<'id>> {
        (at < self.data.len()).then_some(Index { at, brand: PhantomData })
    }

    pub fn get(&self, index: Index<'id>) -> u8 {
        unsafe { *self.data.get_unchecked(index.at) }
    }
}
