//! A guard moves the value out of a caller's place and writes it back in Drop, which may never run.

use std::mem::ManuallyDrop;

pub struct Taken<'a, T> {
    place: &'a mut T,
    value: ManuallyDrop<T>,
}

impl<'a, T> Taken<'a, T> {
    pub fn new(place: &'a mut T«¦, spare: T») -> Self {
        let value = ManuallyDrop::new(unsafe { std::ptr::«read(place)¦replace(place, spare)» }); //~ double-free|use-after-free
        Taken { place, value }
    }

    pub fn replace(&mut self, new: T) -> T {
        std::mem::replace(&mut *self.value, new)
    }
}

impl<T> Drop for Taken<'_, T> {
    fn drop(&mut self) {
        unsafe { «std::ptr::write(self.place, ManuallyDrop::take(&mut self.value))¦*self.place = ManuallyDrop::take(&mut self.value)» }
    }
}
