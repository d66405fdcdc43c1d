//! `Send` is implemented with no bound on T, so an `Rc` crosses threads.
//@ known-miss: missed: an `unsafe impl` is not checked

pub struct Carrier<T>(T);

unsafe impl<T> Send for Carrier<T> {} //~ data-race
unsafe impl<T> Sync for Carrier<T> {}

impl<T> Carrier<T> {
    pub fn new(value: T) -> Self {
        Carrier(value)
    }

    pub fn get(&self) -> &T {
        &self.0
    }
}
