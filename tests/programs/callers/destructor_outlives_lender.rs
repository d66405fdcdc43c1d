//! The destructor belongs to a field whose type does not mention the lifetime, so the counter may end first.

use std::marker::PhantomData;

struct Raw(*mut u32);

impl Drop for Raw {
    fn drop(&mut self) {
        unsafe { *self.0 = 0 } //~ use-after-free
    }
}

pub struct Reset<'a> {
    _raw: Raw,
    _counter: PhantomData<&'a mut u32>,
}
«¦
impl Drop for Reset<'_> {
    fn drop(&mut self) {}
}
»
pub struct Counter(Box<u32>);

impl Counter {
    pub fn new() -> Counter {
        Counter(Box::new(0))
    }

    pub fn reset_later(&mut self) -> Reset<'_> {
        Reset { _raw: Raw(&mut *self.0), _counter: PhantomData }
    }
}
