//! A result lives as long as its signature says.

include!("auxiliary/stack.rs");

impl<T> Stack<T> {
    pub fn peek<'a«>(&self)¦, 'b: 'a>(&'b self)» -> Option<&'a T> {
        unsafe { self.top.as_ref() }.map(|node| &node.value) //~ use-after-free
    }
}
