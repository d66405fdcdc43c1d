//! A visitor gets each item for the view's whole lifetime, but the item is a local.

pub struct Decoder<'a> {
    input: &'a [u8],
}

impl<'a> Decoder<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        Decoder { input }
    }

    pub fn first(&self, mut visit: impl FnMut(&«'a ¦»u8)) {
        if let Some(&byte) = self.input.first() {
            let decoded = Box::new(byte ^ 1);
            visit(unsafe { &*(&*decoded as *const u8) }) //~ use-after-free
        }
    }
}
