//! `Pin`.

use core::ops::{Deref, DerefMut};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Pin<P> {
    pointer: P,
}

impl<P: Deref> Pin<P> {
    pub fn new(pointer: P) -> Self {
        Pin { pointer }
    }
    pub unsafe fn new_unchecked(pointer: P) -> Self {
        Pin { pointer }
    }
    pub fn into_inner(this: Self) -> P {
        this.pointer
    }
    pub unsafe fn into_inner_unchecked(this: Self) -> P {
        this.pointer
    }
    pub fn as_ref(&self) -> Pin<&P::Target> {
        Pin { pointer: &*self.pointer }
    }
}

impl<P: DerefMut> Pin<P> {
    pub fn as_mut(&mut self) -> Pin<&mut P::Target> {
        Pin { pointer: &mut *self.pointer }
    }
    pub fn set(&mut self, value: P::Target)
    where
        P::Target: Sized,
    {
        *self.pointer = value;
    }
}

impl<'a, T: ?Sized> Pin<&'a T> {
    pub fn get_ref(self) -> &'a T {
        self.pointer
    }
    pub unsafe fn map_unchecked<U: ?Sized, F: FnOnce(&T) -> &U>(self, f: F) -> Pin<&'a U> {
        Pin { pointer: f(self.pointer) }
    }
}

impl<'a, T: ?Sized> Pin<&'a mut T> {
    pub fn get_mut(self) -> &'a mut T {
        self.pointer
    }
    pub fn into_ref(self) -> Pin<&'a T> {
        Pin { pointer: self.pointer }
    }
    pub unsafe fn get_unchecked_mut(self) -> &'a mut T {
        self.pointer
    }
    pub unsafe fn map_unchecked_mut<U: ?Sized, F: FnOnce(&mut T) -> &mut U>(
        self,
        f: F,
    ) -> Pin<&'a mut U> {
        Pin { pointer: f(self.pointer) }
    }
}

impl<P: Deref> Deref for Pin<P> {
    type Target = P::Target;
    fn deref(&self) -> &P::Target {
        &self.pointer
    }
}

impl<P: DerefMut> DerefMut for Pin<P> {
    fn deref_mut(&mut self) -> &mut P::Target {
        &mut self.pointer
    }
}
