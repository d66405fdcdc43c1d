//! An extension method keeps a caller's `&mut Vec` length in a view, and `inner_mut` lets it
//! shrink.

pub struct Cursor<'a> {
    items: &'a mut Vec<u8>,
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(items: &'a mut Vec<u8>) -> Option<Self> {
        if items.is_empty() { None } else { Some(Cursor { items, at: 0 }) }
    }

    pub fn inner_mut(&mut self) -> &mut «Vec<u8>¦[u8]» {
        self.items
    }

    pub fn current(&self) -> u8 {
        unsafe { *self.items.get_unchecked(self.at) } //~ out-of-bounds
    }
}
