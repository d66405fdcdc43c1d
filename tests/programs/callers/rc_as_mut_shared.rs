//! An `Rc` is written through without checking that it is unique.
//@ known-miss: UNSOUND: a returned `Rc` is not used during later calls

use std::rc::Rc;

pub struct Doc {
    text: Rc<Vec<u8>>,
}

impl Doc {
    pub fn new(text: Vec<u8>) -> Self {
        Doc { text: Rc::new(text) }
    }

    pub fn snapshot(&self) -> Rc<Vec<u8>> {
        self.text.clone()
    }

    pub fn clear(&mut self) {
        unsafe { *(Rc::as_ptr(&self.text) as *mut Vec<u8>) = Vec::new() } //~ use-after-free|aliasing
    }
}
