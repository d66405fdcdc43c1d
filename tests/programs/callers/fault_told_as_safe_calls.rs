//! A fault is told as the safe calls that trigger it.

include!("auxiliary/stack.rs");

impl<T> Stack<T> {
    pub fn free_top(&mut self) {
        if !self.top.is_null() {
            «drop(unsafe { Box::from_raw(self.top) })¦drop(self.pop())»
        }
    }
}
