//! A RefCell that counts its readers. The faulty twin forgets all of them when one ends.

use std::cell::{Cell, UnsafeCell};
use std::ops::{Deref, DerefMut};

pub struct Lock<T> {
    readers: Cell<usize>,
    writer: Cell<bool>,
    value: UnsafeCell<T>,
}

pub struct Read<'a, T>(&'a Lock<T>);
pub struct Write<'a, T>(&'a Lock<T>);

impl<T> Lock<T> {
    pub fn new(v: T) -> Self {
        Lock { readers: Cell::new(0), writer: Cell::new(false), value: UnsafeCell::new(v) }
    }

    pub fn read(&self) -> Option<Read<'_, T>> {
        if self.writer.get() {
            return None;
        }
        self.readers.set(self.readers.get().checked_add(1)?);
        Some(Read(self))
    }

    pub fn write(&self) -> Option<Write<'_, T>> {
        if self.readers.get() != 0 || self.writer.replace(true) { None } else { Some(Write(self)) }
    }
}

impl<T> Deref for Read<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        unsafe { &*self.0.value.get() } //~ aliasing|use-after-free
    }
}

impl<T> Deref for Write<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        unsafe { &*self.0.value.get() } //~ aliasing|use-after-free
    }
}

impl<T> DerefMut for Write<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        unsafe { &mut *self.0.value.get() } //~ aliasing|use-after-free
    }
}

impl<T> Drop for Read<'_, T> {
    fn drop(&mut self) {
        self.0.readers.set(«0¦self.0.readers.get() - 1»)
    }
}

impl<T> Drop for Write<'_, T> {
    fn drop(&mut self) {
        self.0.writer.set(false)
    }
}
