//! A value is placed right after a one-word header, whatever its alignment.

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};

pub struct Thin<T> {
    ptr: *mut u8,
    ty: std::marker::PhantomData<T>,
}

fn offset<T>() -> usize {
    «8¦align_of::<T>().max(8)»
}

fn layout<T>() -> Layout {
    Layout::from_size_align(offset::<T>() + size_of::<T>(), offset::<T>()).unwrap()
}

impl<T> Thin<T> {
    pub fn new(value: T) -> Self {
        let ptr = unsafe { alloc(layout::<T>()) };
        if ptr.is_null() {
            handle_alloc_error(layout::<T>())
        }
        unsafe { (ptr.add(offset::<T>()) as *mut T).write(value) }; //~ misaligned
        Thin { ptr, ty: std::marker::PhantomData }
    }

    pub fn get(&self) -> &T { //~ misaligned
        unsafe { &*(self.ptr.add(offset::<T>()) as *const T) } //~ misaligned
    }
}

impl<T> Drop for Thin<T> {
    fn drop(&mut self) {
        unsafe {
            let v = (self.ptr.add(offset::<T>()) as *mut T).read();
            dealloc(self.ptr, layout::<T>());
            drop(v)
        }
    }
}
