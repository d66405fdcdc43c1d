//! A second handle may be of another family. The twin joins that without counting.

include!("auxiliary/counted.rs");

impl<T> Counted<T> {
    pub fn ptr_eq(&self, other: &Self) -> bool {
        self.inner == other.inner
    }

    pub fn assign(&mut self, other: &Self) {
        if !self.ptr_eq(other) {
            *self = «Counted { inner: other.inner }¦other.clone()»;
        }
    }
}
