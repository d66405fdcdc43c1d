//! A handle may be given up for a raw pointer. The twin gives up a copy, which was never counted.

include!("auxiliary/counted.rs");

impl<T> Counted<T> {
    pub fn into_raw(self) -> *const T {
        «drop(Counted { inner: self.inner });¦»
        std::mem::ManuallyDrop::new(self).get()
    }
}
