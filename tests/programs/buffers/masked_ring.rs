// A ring wraps its indices by a mask, which only works if its capacity is a power of two.
use std::mem::MaybeUninit;

pub struct Ring<T> {
    slots: Box<[MaybeUninit<T>]>,
    head: usize,
    len: usize,
}

impl<T> Ring<T> {
    pub fn new(least: u16) -> Self {
        let capacity = usize::from(least).«max(1)¦next_power_of_two()»;
        Ring { slots: (0..capacity).map(|_| MaybeUninit::uninit()).collect(), head: 0, len: 0 }
    }

    fn wrap(&self, index: usize) -> usize {
        index & (self.slots.len() - 1)
    }

    pub fn push(&mut self, value: T) -> Result<(), T> {
        if self.len == self.slots.len() {
            return Err(value);
        }
        self.slots[self.wrap(self.head + self.len)].write(value);
        self.len += 1;
        Ok(())
    }

    pub fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        let value = unsafe { self.slots[self.head].assume_init_read() }; //~ double-free|use-after-free|uninit-read
        self.head = self.wrap(self.head + 1);
        Some(value)
    }
}

impl<T> Drop for Ring<T> {
    fn drop(&mut self) {
        while self.pop().is_some() {} //~ double-free|use-after-free
    }
}
