//! Sound: a `Copy` symbol refers to a block that is leaked on purpose.

#[derive(Clone, Copy)]
pub struct Symbol(&'static u32);

impl Symbol {
    pub fn new(id: u32) -> Self {
        Symbol(unsafe { &*«(&raw const *Box::new(id))¦Box::into_raw(Box::new(id))» }) //~ use-after-free
    }

    pub fn id(self) -> u32 {
        *self.0 //~ use-after-free
    }
}
