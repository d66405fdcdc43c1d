//! A visitor that is given the stack may pop it.
//@ known-miss: missed: what a callback does with a value is not modelled

include!("auxiliary/stack.rs");

pub trait Visitor<T> {
    fn visit(&mut self, stack: &mut Stack<T>);
}

impl<T> Stack<T> {
    pub fn with(&mut self, f: &mut impl Visitor<T>) {
        let top = self.top;
        f.visit(self);
        let _next = unsafe { top.as_ref() }.map(|node| node.next); //~ use-after-free
    }
}
