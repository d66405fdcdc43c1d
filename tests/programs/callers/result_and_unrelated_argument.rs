//! A result does not keep an unrelated argument alive.

include!("auxiliary/stack.rs");

impl<T> Stack<T> {
    pub fn top_or<'a>(&'a self, other: &«¦'a »T) -> &'a T {
        unsafe { self.top.as_ref().map_or(&*(other as *const T), |node| &node.value) } //~ use-after-scope
    }
}
