//! Two handles of one family differ in a field of their own.
//@ known-miss: unproved: handles that share memory must be alike

use std::cell::Cell;

struct Inner<T> {
    count: Cell<usize>,
    value: T,
}

pub struct Counted<T> {
    inner: *mut Inner<T>,
    mark: bool,
}

impl<T> Counted<T> {
    pub fn new(value: T) -> Self {
        Counted {
            mark: false,
            inner: Box::into_raw(Box::new(Inner { count: Cell::new(1), value })),
        }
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
        Counted { mark: false, inner: self.inner }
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

impl<T> Counted<T> {
    pub fn marked(&self) -> Self {
        let mut new = self.clone();
        new.mark = true;
        new
    }
}
