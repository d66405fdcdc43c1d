//! A wrapper that unsafe code relies on keeps its own proof.

include!("auxiliary/stack.rs");

pub struct Filled<T>(Stack<T>);

impl<T> Filled<T> {
    pub fn new(value: T) -> Self {
        let mut it = Stack::new();
        it.push(value);
        Filled(it)
    }

    pub fn reset(&mut self, value: T) {
        let old = self.0.pop();
        «¦self.0.push(value);»
        drop(old)
    }

    pub fn top(&self) -> &T {
        unsafe { &(*self.0.top).value } //~ null-deref
    }
}
