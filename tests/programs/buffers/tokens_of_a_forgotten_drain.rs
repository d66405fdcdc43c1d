//! A bag of values with no size keeps only their number. A drain that is forgotten leaks them all, and the
//! twin's leaves those that it gave out in the bag.

use std::marker::PhantomData;
use std::ptr::NonNull;

pub struct Bag<T> {
    count: usize,
    items: PhantomData<T>,
}

pub struct Drain<'a, T> {
    bag: &'a mut Bag<T>,
    left: usize,
}

unsafe fn take<T>() -> T {
    unsafe { NonNull::<T>::dangling().as_ptr().read() }
}

impl<T> Bag<T> {
    pub fn new() -> Self {
        assert!(size_of::<T>() == 0);
        Bag { count: 0, items: PhantomData }
    }

    pub fn put(&mut self, value: T) {
        self.count = self.count.checked_add(1).unwrap();
        unsafe { NonNull::<T>::dangling().as_ptr().write(value) }
    }

    pub fn pop(&mut self) -> Option<T> {
        self.count = self.count.checked_sub(1)?;
        Some(unsafe { take() }) //~ double-free
    }

    pub fn drain(&mut self) -> Drain<'_, T> {
        let left = «self.count¦std::mem::take(&mut self.count)»;
        Drain { bag: self, left }
    }
}

impl<T> Drain<'_, T> {
    pub fn pop(&mut self) -> Option<T> {
        self.left = self.left.checked_sub(1)?;
        Some(unsafe { take() }) //~ double-free
    }
}

impl<T> Drop for Drain<'_, T> {
    fn drop(&mut self) {
        self.bag.count = self.left;
    }
}

impl<T> Drop for Bag<T> {
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}
