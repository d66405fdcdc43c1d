//! A reference must not outlive its handle.

include!("auxiliary/counted.rs");

impl<T> Counted<T> {
    pub fn peek<'a>(&«¦'a »self) -> &'a T { //~ use-after-free
        unsafe { &(*self.inner).value }
    }
}
