//! A setter keeps a pointer to an argument that is borrowed only for the call.

pub struct Parser {
    ptr: *const u8,
    len: usize,
}

impl Parser {
    pub fn new() -> Self {
        Parser { ptr: std::ptr::null(), len: 0 }
    }

    pub fn feed(&mut self, input: &«¦'static »[u8]) {
        self.ptr = input.as_ptr();
        self.len = input.len();
    }

    pub fn peek(&self) -> Option<u8> {
        if self.len == 0 { None } else { Some(unsafe { *self.ptr }) } //~ use-after-free
    }
}
