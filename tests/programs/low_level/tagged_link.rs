//! A Rust link carries a tag in its low bit. The twin does not clear the tag.

struct Node {
    next: usize,
    _key: u64,
}

pub struct List(*mut Node);

impl List {
    pub fn new() -> List {
        List(std::ptr::null_mut())
    }

    pub fn push(&mut self, _key: u64, is_marked: bool) {
        let next = self.0 as usize | is_marked as usize;
        self.0 = Box::into_raw(Box::new(Node { next, _key }));
    }
}

impl Drop for List {
    fn drop(&mut self) {
        while !self.0.is_null() {
            let node = unsafe { Box::from_raw(self.0) }; //~ misaligned|null-deref|invalid-value
            self.0 = (node.next«¦ & !1») as *mut Node; //~ misaligned|null-deref|invalid-value
        }
    }
}
