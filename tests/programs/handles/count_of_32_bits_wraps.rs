//! A count of 32 bits must not overflow, since handles can be forgotten.
//@ known-miss: possible: no run makes so many handles

include!("auxiliary/inner.rs");

type Count = u32;

impl<T> Clone for Counted<T> {
    fn clone(&self) -> Self {
        let count = self.count();
        count.set(count.get().«wrapping_add(1)¦checked_add(1).unwrap()»);
        Counted { inner: self.inner }
    }
}

impl<T> Drop for Counted<T> {
    fn drop(&mut self) {
        let count = self.count();
        count.set(count.get() - 1);
        if count.get() == 0 {
            drop(unsafe { Box::from_raw(self.inner) });
        }
    }
}
