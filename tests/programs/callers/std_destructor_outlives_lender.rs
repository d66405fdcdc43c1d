//! The destructor that uses the counter is std's, and its type does not mention the lifetime.

use std::cell::{Ref, RefCell};
use std::marker::PhantomData;

pub struct Reading<'a> {
    _guard: Ref<'static, u32>,
    _counter: PhantomData<&'a u32>,
}
«¦
impl Drop for Reading<'_> {
    fn drop(&mut self) {}
}
»
pub struct Counter(Box<RefCell<u32>>);

impl Counter {
    pub fn new() -> Counter {
        Counter(Box::new(RefCell::new(0)))
    }

    pub fn read(&self) -> Reading<'_> { //~ use-after-free
        let cell = unsafe { &*(&raw const *self.0) };
        Reading { _guard: cell.borrow(), _counter: PhantomData }
    }
}
