//! A reference must not point into the family of handles that was left.

include!("auxiliary/counted.rs");

impl<T> Counted<T> {
    pub fn detach(&mut self) -> &T
    where
        T: Clone,
    {
        let old = self.inner;
        if self.count().get() > 1 {
            *self = Counted::new(self.get().clone());
        }
        unsafe { &(*«old¦self.inner»).value } //~ use-after-free
    }
}
