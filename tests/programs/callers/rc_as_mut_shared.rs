//! An `Rc` is written through without checking that it is unique.
//@ known-miss: missed: what an `Rc` that is given away lends is not kept while its giver changes it

use std::rc::Rc;

pub struct Doc {
    text: Rc<Vec<u8>>,
}

impl Doc {
    pub fn new(text: Vec<u8>) -> Self {
        Doc { text: Rc::new(text) }
    }

    pub fn snapshot(&self) -> Rc<Vec<u8>> {
        «self.text.clone()¦Rc::new(Vec::clone(&self.text))»
    }

    pub fn clear(&mut self) {
        unsafe { *(Rc::as_ptr(&self.text) as *mut Vec<u8>) = Vec::new() } //~ use-after-free|aliasing
    }
}
