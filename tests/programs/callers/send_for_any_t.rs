//! `Send` is implemented with no bound on T, so an `Rc` crosses threads.

pub struct Carrier<T>(T);

unsafe impl<T«¦: Send»> Send for Carrier<T> {} //~ data-race
unsafe impl<T«¦: Sync»> Sync for Carrier<T> {} //~ data-race

impl<T> Carrier<T> {
    pub fn new(value: T) -> Self {
        Carrier(value)
    }

    pub fn get(&self) -> &T {
        &self.0
    }
}
