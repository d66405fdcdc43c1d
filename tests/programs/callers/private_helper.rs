//! A private helper is checked only as it is called.

include!("auxiliary/stack.rs");

impl<T> Stack<T> {
    «pub ¦»fn first(&self) -> &T {
        unsafe { &(*self.top).value } //~ null-deref
    }

    pub fn peek(&self) -> Option<&T> {
        (!self.top.is_null()).then(|| self.first())
    }
}
