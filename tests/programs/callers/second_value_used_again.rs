//! A second value is used again after the call.

include!("auxiliary/stack.rs");

pub fn steal<T>(to: &mut Stack<T>, from: &mut Stack<T>) {
    if to.top.is_null() {
        to.top = from.top;
        «¦from.top = null_mut();»
    }
}
