//! A list behind a mutex is proved for one thread, and the proofs say so. The twin pops from an
//! empty list.

use std::sync::{Mutex, PoisonError};

struct Node(*mut Node);
pub struct Pool(Mutex<*mut Node>);

impl Pool {
    pub fn new() -> Self {
        Pool(Mutex::new(std::ptr::null_mut()))
    }

    pub fn grow(&self) {
        let mut top = self.0.lock().unwrap();
        *top = Box::into_raw(Box::new(Node(*top)));
    }

    pub fn shrink(&self) -> bool {
        let mut top = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        «¦if top.is_null() {
            return false;
        }»
        *top = unsafe { Box::from_raw(*top) }.0; //~ null-deref|invalid-value
        true
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        while self.shrink() {}
    }
}
