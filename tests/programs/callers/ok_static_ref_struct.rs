//! Sound: a `Copy` symbol refers to a block that is leaked on purpose.
//@ known-miss: FALSE-ERROR: a block behind a `&'static` counts as leaked

#[derive(Clone, Copy)]
pub struct Symbol(&'static u32);

impl Symbol {
    pub fn new(id: u32) -> Self {
        Symbol(unsafe { &*Box::into_raw(Box::new(id)) })
    }

    pub fn id(self) -> u32 {
        *self.0
    }
}
