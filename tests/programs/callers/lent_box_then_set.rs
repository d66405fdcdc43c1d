//! A cell lends the inside of its Box and replaces the Box through `&self`.

use std::cell::UnsafeCell;

pub struct Num {
    data: UnsafeCell<Box<u32>>,
}

impl Num {
    pub fn new(data: u32) -> Self {
        Num { data: UnsafeCell::new(Box::new(data)) }
    }

    pub fn get(&self) -> &u32 { //~ use-after-free
        unsafe { &**self.data.get() } //~ use-after-free
    }

    pub fn set(&«¦mut »self, data: u32) {
        unsafe { *self.data.get() = Box::new(data) }
    }
}
