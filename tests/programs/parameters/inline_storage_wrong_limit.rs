//! Inline storage has 16 bytes but admits types of up to 32.

use std::{
    marker::PhantomData,
    mem::{MaybeUninit, align_of, size_of},
};

pub struct Inline<T> {
    space: MaybeUninit<[u64; 2]>,
    ty: PhantomData<T>,
}

impl<T> Inline<T> {
    pub fn new(value: T) -> Option<Self> {
        if size_of::<T>() > «32¦16» || align_of::<T>() > 8 {
            return None;
        }
        let mut space = MaybeUninit::<[u64; 2]>::uninit();
        unsafe { (space.as_mut_ptr() as *mut T).write(value) }; //~ out-of-bounds
        Some(Inline { space, ty: PhantomData })
    }
}

impl<T> Drop for Inline<T> {
    fn drop(&mut self) {
        unsafe { (self.space.as_mut_ptr() as *mut T).drop_in_place() }
    }
}
