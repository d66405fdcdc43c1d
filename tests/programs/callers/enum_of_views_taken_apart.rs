//! An enum of views is taken apart. The twin empties the stack under a view that lives on.

include!("auxiliary/stack.rs");

pub enum Entry<'a, T> {
    Top(Top<'a, T>),
    Empty,
}

pub struct Top<'a, T>(&'a mut Stack<T>);

impl<T> Stack<T> {
    pub fn entry(&mut self) -> Entry<'_, T> {
        if self.top.is_null() { Entry::Empty } else { Entry::Top(Top(self)) }
    }
}

impl<T> Top<'_, T> {
    pub fn get(&self) -> &T {
        unsafe { &(*self.0.top).value } //~ null-deref
    }

    pub fn remove(«&mut ¦»self) {
        self.0.pop();
    }
}

impl<T> Entry<'_, T> {
    pub fn clear(self) {
        if let Entry::Top(top) = self {
            top.0.pop();
        }
    }
}
