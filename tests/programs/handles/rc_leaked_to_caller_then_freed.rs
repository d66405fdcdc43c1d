//! A raw `Rc` pointer is released by the owner while a snapshot made without a count is alive.

use std::rc::Rc;

pub struct Doc {
    text: *const u32,
}

impl Doc {
    pub fn new(text: u32) -> Self {
        Doc { text: Rc::into_raw(Rc::new(text)) }
    }

    pub fn snapshot(&self) -> Rc<u32> { //~ use-after-free|double-free
        unsafe { «Rc::from_raw(self.text)¦Rc::new(*self.text)» }
    }
}

impl Drop for Doc {
    fn drop(&mut self) {
        unsafe { drop(Rc::from_raw(self.text)) } //~ use-after-free|double-free
    }
}
