// A vector keeps its length, its capacity and its elements in one block. Splitting it forgets to shorten it.
use std::alloc::{self, Layout};
use std::marker::PhantomData;
use std::ptr;

struct Header {
    used: usize,
    room: usize,
}

pub struct Packed<T> {
    header: *mut Header,
    owns: PhantomData<T>,
}

fn layout<T>(room: usize) -> (Layout, usize) {
    Layout::new::<Header>().extend(Layout::array::<T>(room).unwrap()).unwrap()
}

impl<T> Packed<T> {
    pub fn with_room(room: usize) -> Self {
        let layout = layout::<T>(room).0;
        let header = unsafe { alloc::alloc(layout) } as *mut Header;
        if header.is_null() {
            alloc::handle_alloc_error(layout);
        }
        unsafe { header.write(Header { used: 0, room }) };
        Packed { header, owns: PhantomData }
    }

    fn at(&self, index: usize) -> *mut T {
        unsafe { (self.header as *mut u8).add(layout::<T>(0).1).cast::<T>().add(index) }
    }

    pub fn push(&mut self, value: T) {
        unsafe {
            let Header { used, room } = self.header.read();
            if used == room {
                let larger = room.checked_mul(2).unwrap().max(4);
                let size = layout::<T>(larger).0.size();
                let moved = alloc::realloc(self.header.cast(), layout::<T>(room).0, size);
                assert!(!moved.is_null());
                self.header = moved.cast();
                (*self.header).room = larger;
            }
            self.at(used).write(value);
            (*self.header).used = used + 1;
        }
    }

    pub fn pop(&mut self) -> Option<T> {
        unsafe {
            (*self.header).used = (*self.header).used.checked_sub(1)?;
            Some(self.at((*self.header).used).read()) //~ double-free|use-after-free
        }
    }

    pub fn split_off(&mut self, at: usize) -> Self {
        unsafe {
            let rest = (*self.header).used.wrapping_sub(at);
            assert!(at <= (*self.header).used);
            let tail = Packed::<T>::with_room(rest);
            ptr::copy_nonoverlapping(self.at(at), tail.at(0), rest);
            (*tail.header).used = rest;
            «¦(*self.header).used = at;»
            tail
        }
    }
}

impl<T> Drop for Packed<T> {
    fn drop(&mut self) {
        while self.pop().is_some() {} //~ double-free
        unsafe { alloc::dealloc(self.header.cast(), layout::<T>((*self.header).room).0) }
    }
}
