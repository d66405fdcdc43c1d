//! An item is kept while its cursor goes on, if its lifetime allows that.

include!("auxiliary/stack.rs");

pub struct Cursor<'a, T>(&'a mut Stack<T>);

impl<T> Stack<T> {
    pub fn cursor(&mut self) -> Cursor<'_, T> {
        Cursor(self)
    }
}

impl<'a, T> Cursor<'a, T> {
    pub fn current(&mut self) -> Option<&«'a ¦»mut T> {
        unsafe { self.0.top.as_mut() }.map(|node| &mut node.value) //~ use-after-free
    }

    pub fn remove(&mut self) {
        self.0.pop();
    }
}
