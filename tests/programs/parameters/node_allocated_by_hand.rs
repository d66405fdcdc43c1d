// A node is allocated by hand. The layout of another instance is right only for some element types.
use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};

struct Node<T> {
    next: *mut Node<T>,
    value: T,
}

pub struct Stack<T>(*mut Node<T>);

fn allocate<T>() -> *mut Node<T> {
    let layout = Layout::new::<Node<«usize¦T»>>();
    let node = unsafe { alloc(layout) } as *mut Node<T>;
    if node.is_null() {
        handle_alloc_error(layout);
    }
    node
}

impl<T> Stack<T> {
    pub fn new() -> Self {
        Stack(std::ptr::null_mut())
    }

    pub fn push(&mut self, value: T) {
        let node = allocate::<T>();
        unsafe { node.write(Node { next: self.0, value }) }; //~ out-of-bounds|misaligned
        self.0 = node;
    }

    pub fn pop(&mut self) -> Option<T> {
        let node = self.0;
        if node.is_null() {
            return None;
        }
        let Node { next, value } = unsafe { node.read() };
        unsafe { dealloc(node.cast(), Layout::new::<Node<«usize¦T»>>()) };
        self.0 = next;
        Some(value)
    }
}

impl<T> Drop for Stack<T> {
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}
