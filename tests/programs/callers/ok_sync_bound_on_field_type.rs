//! A `Sync` impl asks for its bound through the type of a field.
//@ known-miss: unproved: a bound on another type than a parameter is not followed

pub struct Inner<T>(T);
pub struct Outer<T>(*mut Inner<T>);

impl<T> Outer<T> {
    pub fn new(value: T) -> Self {
        Outer(Box::into_raw(Box::new(Inner(value))))
    }

    pub fn get(&self) -> &T {
        unsafe { &(*self.0).0 }
    }
}

impl<T> Drop for Outer<T> {
    fn drop(&mut self) {
        drop(unsafe { Box::from_raw(self.0) })
    }
}

unsafe impl<T> Sync for Outer<T> where Inner<T>: Sync {}
