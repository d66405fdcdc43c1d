//! A RefCell of bytes whose `write` looks only for other writers, not for readers.

use std::cell::{Cell, UnsafeCell};

pub struct Lock {
    writer: Cell<bool>,
    value: UnsafeCell<Vec<u8>>,
}

pub struct Read<'a>(&'a Lock);
pub struct Write<'a>(&'a Lock);

impl Lock {
    pub fn new(v: Vec<u8>) -> Self {
        Lock { writer: Cell::new(false), value: UnsafeCell::new(v) }
    }

    pub fn read(&self) -> Option<Read<'_>> {
        if self.writer.«get()¦replace(true)» { None } else { Some(Read(self)) }
    }

    pub fn write(&self) -> Option<Write<'_>> {
        if self.writer.replace(true) { None } else { Some(Write(self)) }
    }
}

impl Read<'_> {
    pub fn get(&self) -> &Vec<u8> { //~ use-after-free|aliasing
        unsafe { &*self.0.value.get() } //~ use-after-free|aliasing
    }
}

impl Write<'_> {
    pub fn get(&mut self) -> &mut Vec<u8> {
        unsafe { &mut *self.0.value.get() }
    }
}

«¦impl Drop for Read<'_> {
    fn drop(&mut self) {
        self.0.writer.set(false)
    }
}

»impl Drop for Write<'_> {
    fn drop(&mut self) {
        self.0.writer.set(false)
    }
}
