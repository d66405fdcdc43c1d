// One variant holds the elements and the other points to them. The capacity says which, and doubles as the length.
use std::alloc::{alloc, dealloc, handle_alloc_error, Layout};
use std::mem::{size_of, MaybeUninit};

enum Data<T, const N: usize> {
    Inline(MaybeUninit<[T; N]>),
    Spilled(*mut T, usize),
}

pub struct Small<T, const N: usize> {
    capacity: usize,
    data: Data<T, N>,
}

impl<T: Copy, const N: usize> Small<T, N> {
    pub fn new() -> Self {
        assert!(size_of::<T>() > 0);
        Small { capacity: 0, data: Data::Inline(MaybeUninit::uninit()) }
    }
    fn parts(&mut self) -> (*mut T, &mut usize, usize) {
        match &mut self.data {
            Data::Inline(items) => (items.as_mut_ptr().cast(), &mut self.capacity, N),
            Data::Spilled(items, length) => (*items, length, self.capacity),
        }
    }
    fn grow(&mut self) {
        let (old, &mut length, capacity) = self.parts();
        let layout = Layout::array::<T>(capacity.checked_add(1).unwrap()).unwrap();
        let new = unsafe { alloc(layout) }.cast::<T>();
        if new.is_null() {
            handle_alloc_error(layout)
        }
        unsafe { old.copy_to_nonoverlapping(new, length« / 2¦») };
        self.release();
        (self.data, self.capacity) = (Data::Spilled(new, length), capacity + 1);
    }
    pub fn push(&mut self, item: T) {
        let (_, &mut length, capacity) = self.parts();
        if length == capacity {
            self.grow();
        }
        let (items, length, _) = self.parts();
        unsafe { items.add(*length).write(item) };
        *length += 1;
    }
    pub fn pop(&mut self) -> Option<T> {
        let (items, length, _) = self.parts();
        *length = length.checked_sub(1)?;
        Some(unsafe { items.add(*length).read() }) //~ uninit-read
    }
}

impl<T, const N: usize> Small<T, N> {
    fn release(&mut self) {
        if let Data::Spilled(items, _) = self.data {
            unsafe { dealloc(items.cast(), Layout::array::<T>(self.capacity).unwrap()) }
        }
    }
}

impl<T, const N: usize> Drop for Small<T, N> {
    fn drop(&mut self) {
        self.release()
    }
}
