//! Safe code that writes a field is no forwarder, and needs a proof of its own.

struct Node<T> {
    value: T,
    next: *mut Node<T>,
}

pub struct Stack<T>(*mut Node<T>);

impl<T> Stack<T> {
    pub fn new() -> Self {
        Stack(std::ptr::null_mut())
    }

    pub fn push(&mut self, value: T) {
        self.0 = Box::into_raw(Box::new(Node { value, next: self.0 })) //~ memory-leak
    }

    pub fn pop(&mut self) -> Option<T> {
        if self.0.is_null() {
            return None;
        }
        let node = unsafe { Box::from_raw(self.0) };
        self.0 = node.next;
        Some(node.value)
    }

    pub fn clear(&mut self) {
        while self.pop().is_some() {}
    }
}

impl<T> Drop for Stack<T> {
    fn drop(&mut self) {
        self.clear()
    }
}

pub struct Pile<T>(Stack<T>);

impl<T> Pile<T> {
    pub fn new() -> Self {
        Pile(Stack::new())
    }

    pub fn replace(&mut self, value: T) -> Option<T> {
        let old = self.0.pop();
        self.0.push(value);
        old
    }

    pub fn lose(&mut self) {
        «self.0.0 = std::ptr::null_mut()¦self.0 = Stack::new()»
    }
}
