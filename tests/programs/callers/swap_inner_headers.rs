//! `meta_mut` lends a header with no public constructor; swapping two of them breaks both lengths.

pub struct Meta {
    len: usize,
    tag: u8,
}

impl Meta {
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

    pub fn meta_mut(&mut self) -> &mut Meta {
        &mut self.meta
    }

    pub fn last(&self) -> Option<u8> {
        if self.meta.len == 0«¦ || self.meta.len > self.body.len()» {
            return None;
        }
        Some(unsafe { *self.body.as_ptr().add(self.meta.len - 1) }) //~ out-of-bounds
    }
}
