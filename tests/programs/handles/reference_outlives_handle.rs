//! A reference must not outlive its handle.

include!("auxiliary/counted.rs");

impl<T> Counted<T> {
    pub fn peek<'a>(&«¦'a »self) -> &'a T {
        unsafe { &(*self.inner).value } //~ use-after-free
    }
}
