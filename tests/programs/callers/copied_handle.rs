//! A handle that can be copied is freed through each copy.
//@ known-miss: confirmed-elsewhere: copies are not modelled, and only a leak is found

#[derive(Clone, Copy)]
pub struct Handle(*mut u8);

impl Handle {
    pub fn new() -> Handle {
        Handle(Box::into_raw(Box::new(0)))
    }

    pub fn free(self) {
        drop(unsafe { Box::from_raw(self.0) }) //~ double-free|use-after-free
    }
}
