//! A handle that is counted twice leaks.

use std::cell::Cell;

struct Inner<T> {
    count: Cell<usize>,
    value: T,
}

pub struct Counted<T> {
    inner: *mut Inner<T>,
}

impl<T> Counted<T> {
    pub fn new(value: T) -> Self {
        Counted { inner: Box::into_raw(Box::new(Inner { count: Cell::new(1), value })) } //~ memory-leak
    }

    fn count(&self) -> &Cell<usize> {
        unsafe { &(*self.inner).count }
    }

    pub fn get(&self) -> &T {
        unsafe { &(*self.inner).value }
    }
}

impl<T> Clone for Counted<T> {
    fn clone(&self) -> Self {
        let count = self.count();
        count.set(count.get().checked_add(1).unwrap());
        «count.set(count.get().checked_add(1).unwrap());¦»
        Counted { inner: self.inner }
    }
}

impl<T> Drop for Counted<T> {
    fn drop(&mut self) {
        let count = self.count();
        count.set(count.get() - 1);
        if count.get() == 0 {
            drop(unsafe { Box::from_raw(self.inner) });
        }
    }
}
