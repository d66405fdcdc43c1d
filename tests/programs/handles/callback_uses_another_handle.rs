//! Code of the caller runs while the value is lent to it.
//@ known-miss: unproved: what such code does with another handle is not modelled

include!("auxiliary/counted.rs");

impl<T> Counted<T> {
    pub fn update(&mut self, change: impl FnOnce(&mut T)) {
        if self.count().get() == 1 {
            change(unsafe { &mut (*self.inner).value })
        }
    }

    pub fn copied(&self) -> T
    where
        T: Clone,
    {
        unsafe { (*self.inner).value.clone() }
    }
}
