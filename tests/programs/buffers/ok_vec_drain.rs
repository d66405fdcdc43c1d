//! A vector with a drain. In the faulty twin it still counts what the drain takes.

use std::alloc::{self, Layout};
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};

struct Storage<T> {
    base: NonNull<T>,
    room: usize,
}

impl<T> Storage<T> {
    const ZST: bool = mem::size_of::<T>() == 0;

    fn empty() -> Self {
        Storage { base: NonNull::dangling(), room: if Self::ZST { usize::MAX } else { 0 } }
    }

    fn enlarge(&mut self) {
        assert!(!Self::ZST, "capacity overflow");
        let room = if self.room == 0 { 1 } else { self.room * 2 };
        let layout = Layout::array::<T>(room).unwrap();
        let raw = unsafe {
            if self.room == 0 {
                alloc::alloc(layout)
            } else {
                alloc::realloc(
                    self.base.as_ptr().cast(),
                    Layout::array::<T>(self.room).unwrap(),
                    layout.size(),
                )
            }
        };
        self.base = match NonNull::new(raw.cast()) {
            Some(p) => p,
            None => alloc::handle_alloc_error(layout),
        };
        self.room = room;
    }
}

impl<T> Drop for Storage<T> {
    fn drop(&mut self) {
        if self.room != 0 && !Self::ZST {
            unsafe {
                alloc::dealloc(self.base.as_ptr().cast(), Layout::array::<T>(self.room).unwrap())
            }
        }
    }
}

pub struct Seq<T> {
    store: Storage<T>,
    used: usize,
}

impl<T> Seq<T> {
    pub fn new() -> Self {
        Seq { store: Storage::empty(), used: 0 }
    }

    fn at(&self, i: usize) -> *mut T {
        unsafe { self.store.base.as_ptr().add(i) }
    }

    pub fn push(&mut self, v: T) {
        if self.used == self.store.room {
            self.store.enlarge()
        }
        unsafe { self.at(self.used).write(v) };
        self.used += 1;
    }

    pub fn pop(&mut self) -> Option<T> {
        self.used = self.used.checked_sub(1)?;
        Some(unsafe { self.at(self.used).read() }) //~ double-free|use-after-free
    }

    pub fn insert(&mut self, i: usize, v: T) {
        assert!(i <= self.used);
        if self.used == self.store.room {
            self.store.enlarge()
        }
        unsafe {
            ptr::copy(self.at(i), self.at(i + 1), self.used - i);
            self.at(i).write(v)
        }
        self.used += 1;
    }

    pub fn remove(&mut self, i: usize) -> T {
        assert!(i < self.used);
        self.used -= 1;
        unsafe {
            let v = self.at(i).read();
            ptr::copy(self.at(i + 1), self.at(i), self.used - i);
            v
        }
    }

    pub fn drain(&mut self) -> Drain<'_, T> {
        let span = unsafe { Span::of(self) };
        «¦self.used = 0;»
        Drain { span, _m: PhantomData }
    }
}

impl<T> Drop for Seq<T> {
    fn drop(&mut self) {
        while self.pop().is_some() {} //~ double-free|use-after-free
    }
}

impl<T> Deref for Seq<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        unsafe { std::slice::from_raw_parts(self.at(0), self.used) }
    }
}

impl<T> DerefMut for Seq<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        unsafe { std::slice::from_raw_parts_mut(self.at(0), self.used) }
    }
}

struct Span<T> {
    lo: *const T,
    hi: *const T,
}

impl<T> Span<T> {
    unsafe fn of(s: &[T]) -> Self {
        let lo = s.as_ptr();
        Span {
            lo,
            hi: if mem::size_of::<T>() == 0 {
                (lo as usize + s.len()) as *const T
            } else {
                lo.add(s.len())
            },
        }
    }

    fn front(&mut self) -> Option<T> {
        if self.lo == self.hi {
            return None;
        }
        unsafe {
            if mem::size_of::<T>() == 0 {
                self.lo = (self.lo as usize + 1) as *const T;
                Some(NonNull::<T>::dangling().as_ptr().read())
            } else {
                let p = self.lo;
                self.lo = p.add(1);
                Some(p.read())
            }
        }
    }

    fn back(&mut self) -> Option<T> {
        if self.lo == self.hi {
            return None;
        }
        unsafe {
            if mem::size_of::<T>() == 0 {
                self.hi = (self.hi as usize - 1) as *const T;
                Some(NonNull::<T>::dangling().as_ptr().read())
            } else {
                self.hi = self.hi.sub(1);
                Some(self.hi.read())
            }
        }
    }
}

pub struct Drain<'a, T> {
    span: Span<T>,
    _m: PhantomData<&'a mut Seq<T>>,
}

impl<T> Iterator for Drain<'_, T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.span.front()
    }
}

impl<T> DoubleEndedIterator for Drain<'_, T> {
    fn next_back(&mut self) -> Option<T> {
        self.span.back()
    }
}

impl<T> Drop for Drain<'_, T> {
    fn drop(&mut self) {
        for _ in &mut *self {}
    }
}
