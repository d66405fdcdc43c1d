//! Sound: a typestate parameter says whether the pointer is set, and only `open` makes the `Open`
//! state. The twin's `open` sets no pointer.

use std::marker::PhantomData;

pub struct Open;
pub struct Closed;

pub struct Port<S> {
    ptr: *const u32,
    state: PhantomData<S>,
}

impl Port<Closed> {
    pub fn new() -> Self {
        Port { ptr: std::ptr::null(), state: PhantomData }
    }

    pub fn open(self) -> Port<Open> {
        Port { ptr: «self.ptr¦&7», state: PhantomData }
    }
}

impl Port<Open> {
    pub fn read(&self) -> u32 {
        unsafe { *self.ptr } //~ null-deref
    }
}
