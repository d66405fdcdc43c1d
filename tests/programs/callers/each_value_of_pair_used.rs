//! Each value of a pair is used.

include!("auxiliary/stack.rs");

impl<T> Stack<T> {
    pub fn halves(self) -> (Self, Self) {
        let second = Stack { top: «self.top¦null_mut()» };
        (self, second)
    }
}
