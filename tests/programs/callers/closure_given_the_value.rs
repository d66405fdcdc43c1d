//! A closure that is given the stack may pop it.
//@ known-miss: missed: what a callback does with a value is not modelled

include!("auxiliary/stack.rs");

impl<T> Stack<T> {
    pub fn with(&mut self, f: impl FnOnce(&mut Self)) {
        let top = self.top;
        f(self);
        let _next = unsafe { top.as_ref() }.map(|node| node.next); //~ use-after-free
    }
}
