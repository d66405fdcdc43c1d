//! Types that make ever new instances of each other are followed only so far.
//@ known-miss: unproved: the chain of views that `flip` makes has no end

use std::marker::PhantomData;

pub struct Owner(*mut u8);
pub struct View<'a, T>(*mut u8, PhantomData<&'a T>);

impl Owner {
    pub fn new() -> Self {
        Owner(Box::into_raw(Box::new(0)))
    }

    pub fn view(&self) -> View<'_, u8> {
        View(self.0, PhantomData)
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        drop(unsafe { Box::from_raw(self.0) })
    }
}

impl<'a, T> View<'a, T> {
    pub fn get(&self) -> u8 {
        unsafe { *self.0 }
    }

    pub fn flip<U>(&mut self) -> Other<'_, U> {
        Other(self.0, PhantomData)
    }
}

pub struct Other<'a, T>(*mut u8, PhantomData<&'a T>);

impl<T> Other<'_, T> {
    pub fn flip<U>(&mut self) -> View<'_, U> {
        View(self.0, PhantomData)
    }

    pub fn flop<U>(&mut self) -> View<'_, U> {
        View(self.0, PhantomData)
    }
}
