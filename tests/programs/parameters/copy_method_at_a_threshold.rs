//! A method that needs `Copy` is proved at each size that it compares with, like any other.

use std::mem::MaybeUninit;

pub struct Holder<T>(Box<T>);

impl<T> Holder<T> {
    pub fn new(value: T) -> Self {
        Holder(Box::new(value))
    }

    pub fn get(&self) -> T
    where
        T: Copy,
    {
        if size_of::<T>() > «24¦16» || align_of::<T>() > 8 {
            return *self.0;
        }
        let mut space = MaybeUninit::<[u64; 2]>::uninit();
        let place = space.as_mut_ptr().cast::<T>();
        unsafe {
            place.write(*self.0); //~ out-of-bounds
            place.read()
        }
    }
}
