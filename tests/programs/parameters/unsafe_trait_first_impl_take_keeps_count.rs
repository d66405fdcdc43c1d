//! The first impl of the unsafe trait has no room, and only the others reach the fault: taking a
//! value leaves it counted.

use std::mem::MaybeUninit;

pub unsafe trait Room {
    const SLOTS: usize;
}

unsafe impl Room for [String; 0] {
    const SLOTS: usize = 0;
}

unsafe impl Room for [String; 2] {
    const SLOTS: usize = 2;
}

pub struct Shelf<R: Room> {
    room: MaybeUninit<R>,
    used: usize,
}

impl<R: Room> Shelf<R> {
    pub fn new() -> Self {
        Shelf { room: MaybeUninit::uninit(), used: 0 }
    }

    pub fn put(&mut self, text: String) {
        if self.used < R::SLOTS {
            unsafe { self.room.as_mut_ptr().cast::<String>().add(self.used).write(text) };
            self.used += 1;
        }
    }

    pub fn take(&mut self) -> Option<String> { //~ double-free|use-after-free
        let top = self.used.checked_sub(1)?;
        «¦self.used = top;»
        Some(unsafe { self.room.as_ptr().cast::<String>().add(top).read() }) //~ double-free|use-after-free
    }
}

impl<R: Room> Drop for Shelf<R> {
    fn drop(&mut self) {
        for _ in 0..self.used {
            self.take(); //~ double-free|use-after-free
        }
    }
}
