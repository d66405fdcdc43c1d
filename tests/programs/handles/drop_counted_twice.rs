//! A count follows the number of handles. The twin's `drop` lowers it by two.

include!("auxiliary/inner.rs");

type Count = usize;

impl<T> Clone for Counted<T> {
    fn clone(&self) -> Self {
        let count = self.count();
        count.set(count.get().checked_add(1).unwrap());
        Counted { inner: self.inner }
    }
}

impl<T> Drop for Counted<T> {
    fn drop(&mut self) {
        let count = self.count();
        count.set(count.get()«.saturating_sub(2)¦- 1»);
        if count.get() == 0 {
            drop(unsafe { Box::from_raw(self.inner) });
        }
    }
}
