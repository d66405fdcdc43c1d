//! Sound: a hand-made box handles zero-sized values and allocation failure. The twin allocates for
//! them too.

use std::{
    alloc::{Layout, alloc, dealloc},
    ptr::NonNull,
};

pub struct MyBox<T>(NonNull<T>);

impl<T> MyBox<T> {
    pub fn try_new(value: T) -> Result<Self, T> {
        let layout = Layout::new::<T>();
        let ptr = if «false¦layout.size() == 0» {
            NonNull::dangling()
        } else {
            match NonNull::new(unsafe { alloc(layout) } as *mut T) { //~ invalid-value
                Some(p) => p,
                None => return Err(value),
            }
        };
        unsafe { ptr.as_ptr().write(value) };
        Ok(MyBox(ptr))
    }
}

impl<T> Drop for MyBox<T> {
    fn drop(&mut self) {
        unsafe {
            self.0.as_ptr().drop_in_place();
            if size_of::<T>() != 0 {
                dealloc(self.0.as_ptr().cast(), Layout::new::<T>())
            }
        }
    }
}
