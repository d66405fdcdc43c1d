//! `clone` writes only to the buffer that it makes. The twin counts an element before it has one.

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::ptr;

const ROOM: usize = 16;

pub struct Pile<T> {
    items: *mut T,
    used: usize,
}

fn layout<T>() -> Layout {
    Layout::array::<T>(ROOM).unwrap()
}

impl<T> Pile<T> {
    pub fn new() -> Self {
        assert!(size_of::<T>() > 0);
        let items = unsafe { alloc(layout::<T>()) }.cast::<T>();
        if items.is_null() {
            handle_alloc_error(layout::<T>())
        }
        Pile { items, used: 0 }
    }

    pub fn push(&mut self, value: T) {
        assert!(self.used < ROOM);
        unsafe { self.items.add(self.used).write(value) };
        self.used += 1;
    }
}

unsafe fn fill<T: Clone>(copy: &mut Pile<T>, from: &Pile<T>) {
    for at in 0..from.used {
        «copy.used = at + 1;¦»
        unsafe { copy.items.add(at).write((*from.items.add(at)).clone()) };
        «¦copy.used = at + 1;»
    }
}

impl<T: Clone> Clone for Pile<T> {
    fn clone(&self) -> Self {
        let mut copy = Pile::new();
        unsafe { fill(&mut copy, self) };
        copy
    }
}

impl<T> Drop for Pile<T> {
    fn drop(&mut self) {
        unsafe {
            ptr::drop_in_place(ptr::slice_from_raw_parts_mut(self.items, self.used)); //~ uninit-read
            dealloc(self.items.cast(), layout::<T>());
        }
    }
}
