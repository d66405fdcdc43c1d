//! One constructor keeps elements that its length does not count. The other methods only wait for it.

use std::mem::MaybeUninit;

pub struct Inline<T, const N: usize> {
    items: MaybeUninit<[T; N]>,
    len: usize,
}

impl<T, const N: usize> Inline<T, N> {
    pub fn new() -> Self {
        Inline { items: MaybeUninit::uninit(), len: 0 }
    }

    pub fn of_first(items: [T; N], len: usize) -> Self { //~ memory-leak
        assert!(len «<=¦==» N);
        Inline { items: MaybeUninit::new(items), len }
    }

    pub fn push(&mut self, item: T) {
        assert!(self.len < N);
        unsafe { self.items.as_mut_ptr().cast::<T>().add(self.len).write(item) };
        self.len += 1;
    }
}

impl<T, const N: usize> Drop for Inline<T, N> {
    fn drop(&mut self) {
        let items = std::ptr::slice_from_raw_parts_mut(self.items.as_mut_ptr().cast::<T>(), self.len);
        unsafe { items.drop_in_place() }
    }
}
