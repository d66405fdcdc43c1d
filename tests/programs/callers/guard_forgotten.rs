//! A guard may be forgotten.

include!("auxiliary/stack.rs");

pub struct Taken<'a, T>(&'a mut Stack<T>, *mut Node<T>);

impl<T> Stack<T> {
    pub fn take(&mut self) -> Option<Taken<'_, T>> {
        if self.top.is_null() {
            return None;
        }
        let node = unsafe { Box::from_raw(self.top) };
        let rest = node.next;
        let _value = node.value;
        «¦self.top = rest;»
        Some(Taken(self, rest))
    }
}

impl<T> Drop for Taken<'_, T> {
    fn drop(&mut self) {
        self.0.top = self.1
    }
}
