//! `get_mut(&mut self)` returns the view's whole lifetime, so two calls give two `&mut`.

use std::marker::PhantomData;

pub struct SlotMut<'a, T> {
    ptr: *mut T,
    life: PhantomData<&'a mut T>,
}

impl<'a, T> SlotMut<'a, T> {
    pub fn new(place: &'a mut T) -> Self {
        SlotMut { ptr: place, life: PhantomData }
    }

    pub fn get_mut(&mut self) -> &«'a ¦»mut T { //~ aliasing|use-after-free
        unsafe { &mut *self.ptr } //~ aliasing|use-after-free
    }
}
