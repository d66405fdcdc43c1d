//! A vector with inline storage of any capacity, and a length that is narrower than a word.

use std::mem::MaybeUninit;
use std::ptr;

pub struct Inline<T, const N: usize> {
    length: u32,
    slots: [MaybeUninit<T>; N],
}

impl<T, const N: usize> Inline<T, N> {
    pub fn new() -> Self {
        assert!(N <= u32::MAX as usize);
        Inline { length: 0, slots: unsafe { MaybeUninit::uninit().assume_init() } }
    }

    fn at(&mut self, index: usize) -> *mut T {
        unsafe { self.slots.as_mut_ptr().cast::<T>().add(index) }
    }

    pub fn push(&mut self, value: T) -> Result<(), T> {
        let length = self.length as usize;
        if length «>¦>=» N {
            return Err(value);
        }
        unsafe { self.at(length).write(value) }; //~ out-of-bounds
        self.length += 1;
        Ok(())
    }

    pub fn pop(&mut self) -> Option<T> {
        self.length = self.length.checked_sub(1)?;
        Some(unsafe { self.at(self.length as usize).read() })
    }

    pub fn remove(&mut self, index: usize) -> T {
        let length = self.length as usize;
        assert!(index < length);
        self.length -= 1;
        unsafe {
            let value = self.at(index).read();
            ptr::copy(self.at(index + 1), self.at(index), length - index - 1);
            value
        }
    }

    pub fn truncate(&mut self, kept: usize) {
        let length = self.length as usize;
        if kept < length {
            self.length = kept as u32;
            unsafe { ptr::drop_in_place(ptr::slice_from_raw_parts_mut(self.at(kept), length - kept)) }
        }
    }

    pub fn as_slice(&self) -> &[T] {
        unsafe { std::slice::from_raw_parts(self.slots.as_ptr().cast(), self.length as usize) }
    }
}

impl<T, const N: usize> Drop for Inline<T, N> {
    fn drop(&mut self) {
        self.truncate(0)
    }
}
