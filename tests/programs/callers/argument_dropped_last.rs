//! A destructor that runs after the last access changes nothing. One that runs just before it does.

use std::cell::RefCell;

pub struct Log(RefCell<Vec<u32>>);

impl Log {
    pub fn new() -> Log {
        Log(RefCell::new(Vec::new()))
    }

    pub fn add(&self, entry: u32) {
        self.0.borrow_mut().push(entry)
    }

    pub fn first<T>(&self, ticket: T) -> Option<u32> {
        let first: *const u32 = self.0.borrow().first()?;
        «drop(ticket);¦let _ticket = ticket;»
        Some(unsafe { *first }) //~ use-after-free
    }
}
