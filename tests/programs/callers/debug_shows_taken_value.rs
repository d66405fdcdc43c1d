//! The derived `Debug` prints a `ManuallyDrop` whose value has been taken.

use std::mem::ManuallyDrop;

«#[derive(Debug)]¦» //~ use-after-free
pub struct Once<T> {
    value: ManuallyDrop<T>, //~ use-after-free
    taken: bool,
}

impl<T> Once<T> {
    pub fn new(value: T) -> Self {
        Once { value: ManuallyDrop::new(value), taken: false }
    }

    pub fn take(&mut self) -> Option<T> {
        if std::mem::replace(&mut self.taken, true) {
            None
        } else {
            Some(unsafe { ManuallyDrop::take(&mut self.value) })
        }
    }
}

impl<T> Drop for Once<T> {
    fn drop(&mut self) {
        self.take();
    }
}
