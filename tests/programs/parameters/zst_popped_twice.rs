//! A bag of zero-sized values only counts them, and its twin forgets to count one that it gives out.

use std::marker::PhantomData;
use std::ptr::NonNull;

pub struct Bag<T>(usize, PhantomData<T>);

impl<T> Bag<T> {
    pub fn new() -> Self {
        assert!(size_of::<T>() == 0);
        Bag(0, PhantomData)
    }

    pub fn put(&mut self, value: T) {
        self.0 = self.0.checked_add(1).unwrap();
        std::mem::forget(value);
    }

    pub fn take(&mut self) -> Option<T> { //~ double-free
        let _rest = self.0.checked_sub(1)?;
        «¦self.0 = _rest;»
        Some(unsafe { NonNull::<T>::dangling().read() }) //~ double-free
    }
}
