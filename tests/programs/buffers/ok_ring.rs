//! A ring buffer whose live slots wrap round. The faulty twin pushes as if its head never moved.

use std::mem::MaybeUninit;

pub struct Ring<T> {
    slots: Box<[MaybeUninit<T>]>,
    head: usize,
    len: usize,
}

impl<T> Ring<T> {
    pub fn new(cap: usize) -> Self {
        assert!(cap > 0);
        Ring { slots: (0..cap).map(|_| MaybeUninit::uninit()).collect(), head: 0, len: 0 }
    }

    pub fn push(&mut self, v: T) -> Result<(), T> {
        if self.len == self.slots.len() {
            return Err(v);
        }
        let i = («¦self.head +» self.len) % self.slots.len();
        self.slots[i].write(v);
        self.len += 1;
        Ok(())
    }

    pub fn pop(&mut self) -> Option<T> {
        if self.len == 0 {
            return None;
        }
        let v = unsafe { self.slots[self.head].assume_init_read() }; //~ uninit-read|double-free|use-after-free
        self.head = (self.head + 1) % self.slots.len();
        self.len -= 1;
        Some(v)
    }

    pub fn peek(&self) -> Option<&T> {
        (self.len > 0).then(|| unsafe { self.slots[self.head].assume_init_ref() }) //~ uninit-read|use-after-free
    }
}

impl<T> Drop for Ring<T> {
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}
