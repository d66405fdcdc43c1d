//! The payload is dropped before the strong count falls, so its destructor can upgrade a `Weak` to
//! it.
//@ known-miss: UNSOUND: the payload's destructor is assumed to use no handle

use std::{cell::Cell, mem::ManuallyDrop};

struct Inner<T> {
    strong: Cell<usize>,
    weak: Cell<usize>,
    value: ManuallyDrop<T>,
}

pub struct Strong<T>(*mut Inner<T>);
pub struct Weak<T>(*mut Inner<T>);

impl<T> Strong<T> {
    pub fn new(v: T) -> Self {
        Strong(Box::into_raw(Box::new(Inner {
            strong: Cell::new(1),
            weak: Cell::new(1),
            value: ManuallyDrop::new(v),
        })))
    }

    pub fn get(&self) -> &T { //~ use-after-free
        unsafe { &(*self.0).value } //~ use-after-free
    }

    pub fn downgrade(&self) -> Weak<T> {
        unsafe { (*self.0).weak.set((*self.0).weak.get() + 1) };
        Weak(self.0)
    }
}

impl<T> Weak<T> {
    pub fn upgrade(&self) -> Option<Strong<T>> {
        let strong = unsafe { &(*self.0).strong };
        if strong.get() == 0 {
            return None;
        }
        strong.set(strong.get() + 1);
        Some(Strong(self.0))
    }
}

struct Fall<T>(*mut Inner<T>);

impl<T> Drop for Fall<T> {
    fn drop(&mut self) {
        unsafe { (*self.0).strong.set(0) };
        drop(Weak(self.0))
    }
}

impl<T> Drop for Strong<T> {
    fn drop(&mut self) {
        unsafe {
            let n = (*self.0).strong.get();
            if n > 1 {
                (*self.0).strong.set(n - 1);
                return;
            }
            let _fall = Fall(self.0);
            ManuallyDrop::drop(&mut (*self.0).value); //~ double-free|use-after-free
        }
    }
}

impl<T> Drop for Weak<T> {
    fn drop(&mut self) {
        unsafe {
            (*self.0).weak.set((*self.0).weak.get() - 1);
            if (*self.0).weak.get() == 0 {
                drop(Box::from_raw(self.0))
            }
        }
    }
}
