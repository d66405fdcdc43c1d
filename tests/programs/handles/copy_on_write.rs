//! Copy on write starts another family of handles. The twin gives up its share twice.

include!("auxiliary/counted.rs");

impl<T> Counted<T> {
    pub fn make_mut(&mut self) -> &mut T
    where
        T: Clone,
    {
        if self.count().get() > 1 {
            «let count = self.count();
            count.set(count.get() - 1);¦»
            *self = Counted::new(self.get().clone());
        }
        unsafe { &mut (*self.inner).value }
    }
}
