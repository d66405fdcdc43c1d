//! A public constant is a stack with a wild top.
//@ known-miss: missed: the value of a constant is not checked

include!("auxiliary/stack.rs");

impl<T> Stack<T> {
    pub const EMPTY: Self = Stack { top: 8 as *mut _ }; //~ out-of-bounds|null-deref|invalid-free
}
