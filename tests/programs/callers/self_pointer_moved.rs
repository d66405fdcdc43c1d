//! A value keeps a pointer to its own field, and is moved.

pub struct Small {
    inline: «u32¦Vec<u32>»,
    ptr: *const u32,
}

impl Small {
    pub fn new() -> Self {
        Small { inline: «0¦vec![0]», ptr: std::ptr::null() }
    }

    pub fn set(&mut self, v: u32) {
        self.inline«¦[0]» = v;
        self.ptr = &self.inline«¦[0]»;
    }

    pub fn get(&self) -> Option<u32> {
        if self.ptr.is_null() { None } else { Some(unsafe { *self.ptr }) } //~ use-after-scope|use-after-free
    }
}
