//! A second handle may be of the same family. The twin gives it up twice.

include!("auxiliary/counted.rs");

impl<T> Counted<T> {
    pub fn absorb(&self, other: Self) {
        if self.inner == other.inner {
            self.count().set(self.count().get() - 1);
            «¦std::mem::forget(other);»
        }
    }
}
