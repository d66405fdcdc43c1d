//! A value whose type is erased is recognised by its TypeId and moved out.

use std::any::TypeId;

pub struct Parcel {
    kind: TypeId,
    value: *mut (),
    release: unsafe fn(*mut ()),
}

unsafe fn release<T>(value: *mut ()) {
    drop(Box::from_raw(value.cast::<T>())); //~ double-free|use-after-free
}

impl Parcel {
    pub fn new<T: 'static>(value: T) -> Parcel {
        Parcel {
            kind: TypeId::of::<T>(),
            value: Box::into_raw(Box::new(value)).cast(),
            release: release::<T>,
        }
    }

    pub fn open<T: 'static>(self) -> Option<Box<T>> { //~ double-free|use-after-free
        if self.kind != TypeId::of::<T>() {
            return None;
        }
        let value = «self¦std::mem::ManuallyDrop::new(self)».value;
        Some(unsafe { Box::from_raw(value.cast()) })
    }
}

impl Drop for Parcel {
    fn drop(&mut self) {
        unsafe { (self.release)(self.value) }
    }
}
