//! A drain of the crate's own type empties it only in Drop, so forgetting it drops the value twice.

use std::mem::ManuallyDrop;

pub struct One<T> {
    value: ManuallyDrop<T>,
    full: bool,
}

pub struct Drain<'a, T> {
    one: &'a mut One<T>,
    done: bool,
}

impl<T> One<T> {
    pub fn new(value: T) -> Self {
        One { value: ManuallyDrop::new(value), full: true }
    }

    pub fn drain(&mut self) -> Drain<'_, T> {
        let done = !self.full;
        «¦self.full = false;»
        Drain { one: self, done }
    }
}

impl<T> Iterator for Drain<'_, T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        if std::mem::replace(&mut self.done, true) {
            None
        } else {
            Some(unsafe { ManuallyDrop::take(&mut self.one.value) })
        }
    }
}

impl<T> Drop for Drain<'_, T> {
    fn drop(&mut self) {
        self.one.full = false;
        self.next();
    }
}

impl<T> Drop for One<T> {
    fn drop(&mut self) {
        if self.full {
            unsafe { ManuallyDrop::drop(&mut self.value) } //~ double-free|use-after-free
        }
    }
}
