//! A writer over a caller's `Vec` skips bytes without initialising them.

pub struct Writer<'a> {
    out: &'a mut Vec<u8>,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Writer { out }
    }

    pub fn skip_byte(&mut self) {
        self.out.reserve(1);
        «¦unsafe { self.out.as_mut_ptr().add(self.out.len()).write(0) };
        »unsafe { self.out.set_len(self.out.len() + 1) } //~ uninit-read
    }
}
