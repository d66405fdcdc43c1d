//! A mutable borrow is kept as a covariant `NonNull<T>`, so a short reference can be stored in a
//! long slot.

use std::{marker::PhantomData, ptr::NonNull};

pub struct Setter<'a, T> {
    ptr: NonNull<T>,
    life: PhantomData<&'a «¦mut »T>,
}

impl<'a, T> Setter<'a, T> {
    pub fn new(place: &'a mut T) -> Self {
        Setter { ptr: NonNull::from(place), life: PhantomData }
    }

    pub fn replace(&mut self, value: T) -> T {
        unsafe { self.ptr.as_ptr().replace(value) } //~ use-after-free
    }
}
