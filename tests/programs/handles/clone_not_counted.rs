//! A count follows the number of handles. The twin's `clone` does not raise it.

include!("auxiliary/inner.rs");

type Count = usize;

impl<T> Clone for Counted<T> {
    fn clone(&self) -> Self {
        let count = self.count();
        «¦count.set(count.get().checked_add(1).unwrap());»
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
