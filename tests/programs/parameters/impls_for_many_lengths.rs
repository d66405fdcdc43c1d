//! A macro writes an impl for each of many lengths, and one proof covers them all.

use std::mem::MaybeUninit;

/// # Safety
/// `Self` is `len()` values of `Item`, one after another.
pub unsafe trait Array {
    type Item;
    fn len() -> usize;
}

macro_rules! arrays {
    ($($len:literal)*) => {$(
        unsafe impl<T> Array for [T; $len] {
            type Item = T;
            fn len() -> usize {
                $len
            }
        }
    )*};
}

arrays!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29);

pub struct Stack<A: Array> {
    items: MaybeUninit<A>,
    len: usize,
}

unsafe impl<A: Array> Send for Stack<A> where A::Item: Send {}

impl<A: Array> Stack<A> {
    pub fn new() -> Self {
        Stack { items: MaybeUninit::uninit(), len: 0 }
    }

    fn start(&mut self) -> *mut A::Item {
        self.items.as_mut_ptr().cast()
    }

    pub fn push(&mut self, item: A::Item) {
        assert!(self.len «<=¦<» A::len());
        unsafe { self.start().add(self.len).write(item) }; //~ out-of-bounds
        self.len += 1;
    }

    pub fn pop(&mut self) -> Option<A::Item> {
        self.len = self.len.checked_sub(1)?;
        Some(unsafe { self.start().add(self.len).read() })
    }

    pub fn take_from<B: Array<Item = A::Item>>(&mut self, other: &mut Stack<B>) {
        other.pop().into_iter().for_each(|item| self.push(item));
    }
}

impl<A: Array> Drop for Stack<A> {
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}
