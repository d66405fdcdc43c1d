//! A view with two borrows returns the short one under the long lifetime.

pub struct Pair<'k, 'v> {
    key: &'k u32,
    value: &'v u32,
}

impl<'k, 'v> Pair<'k, 'v> {
    pub fn new(key: &'k u32, value: &'v u32) -> Self {
        Pair { key, value }
    }

    pub fn key(&self) -> &'k u32 {
        self.key
    }

    pub fn value(&self) -> &«'k¦'v» u32 { //~ use-after-free
        unsafe { &*(self.value as *const u32) } //~ use-after-free
    }
}
