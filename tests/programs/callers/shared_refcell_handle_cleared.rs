//! A safe getter hands out the `Rc<RefCell<Vec>>` that is trusted never to be empty.

use std::{cell::RefCell, rc::Rc};

pub struct Stack {
    items: Rc<RefCell<Vec<u8>>>,
}

impl Stack {
    pub fn new() -> Self {
        Stack { items: Rc::new(RefCell::new(vec![0])) }
    }

    pub fn items(&self) -> Rc<RefCell<Vec<u8>>> {
        «Rc::clone(&self.items)¦Rc::new(RefCell::new(vec![self.root()]))»
    }

    pub fn root(&self) -> u8 {
        unsafe { *self.items.borrow().get_unchecked(0) } //~ out-of-bounds
    }
}
