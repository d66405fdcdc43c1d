//! A `clone` that writes only its copy cannot meddle with what a callback was lent. The twin's also
//! overwrites the original, so `with` is unproved.

pub struct Slot<T> {
    value: *mut T,
}

impl<T> Slot<T> {
    pub fn new(value: T) -> Self {
        Self::fill(vacancy(), value)
    }

    fn fill(place: *mut T, value: T) -> Self {
        unsafe { place.write(value) };
        Slot { value: place }
    }

    pub fn with(&self, look: impl FnOnce(&T)) {
        look(unsafe { &*self.value })
    }
}

fn vacancy<T>() -> *mut T {
    Box::into_raw(Box::new(std::mem::MaybeUninit::<T>::uninit())).cast()
}

impl<T: Clone> Clone for Slot<T> {
    fn clone(&self) -> Self {
        let value = unsafe { &*self.value }.clone();
        «std::mem::forget(Self::fill(self.value, value.clone()));¦» //~ memory-leak
        Self::fill(vacancy(), value)
    }
}

impl<T> Drop for Slot<T> {
    fn drop(&mut self) {
        drop(unsafe { Box::from_raw(self.value) })
    }
}
