//! A value that is made from another is used after that is gone.

include!("auxiliary/stack.rs");

pub struct IntoIter<T>(Stack<T>);

impl<T> IntoIterator for Stack<T> {
    type Item = T;
    type IntoIter = IntoIter<T>;

    fn into_iter(mut self) -> IntoIter<T> {
        let top = self.top;
        «¦self.top = null_mut();»
        IntoIter(Stack { top })
    }
}

impl<T> Iterator for IntoIter<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.0.pop()
    }
}
