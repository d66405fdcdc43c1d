//! `meta_mut` lends a header that a caller can replace. Unlike in `swap_inner_headers.rs`, it has a
//! public constructor.

pub struct Meta {
    len: usize,
    tag: u8,
}

impl Meta {
    pub fn new(len: usize) -> Self {
        Meta { len, tag: 0 }
    }

    pub fn set_tag(&mut self, tag: u8) {
        self.tag = tag
    }
}

pub struct Packet {
    meta: Meta,
    body: Vec<u8>,
}

impl Packet {
    pub fn new(body: Vec<u8>) -> Self {
        Packet { meta: Meta { len: body.len(), tag: 0 }, body }
    }

    pub fn meta_mut(&mut self) -> &«mut ¦»Meta {
        &«mut ¦»self.meta
    }

    pub fn last(&self) -> Option<u8> {
        if self.meta.len == 0 {
            return None;
        }
        Some(unsafe { *self.body.as_ptr().add(self.meta.len - 1) }) //~ out-of-bounds|null-deref
    }
}
