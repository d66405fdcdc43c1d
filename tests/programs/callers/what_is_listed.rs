//! A function is listed if it holds or reaches unsafe code, or writes the fields that such code
//! trusts. The twin reads the top of an empty stack.

include!("auxiliary/stack.rs");

impl<T> Stack<T> {
    pub fn is_empty(&self) -> bool {
        «unsafe { (*self.top).next }¦self.top».is_null() //~ null-deref
    }

    pub fn discard(&mut self) {
        let _ = (|| self.pop())();
    }
}

pub fn unrelated() -> u8 {
    1
}
