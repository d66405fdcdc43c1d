//! A stack counts its nodes in a byte, so its destructor leaks only after 256 pushes.

struct Node {
    next: *mut Node,
}

pub struct Stack {
    top: *mut Node,
    count: u8,
}

impl Stack {
    pub fn new() -> Stack {
        Stack { top: std::ptr::null_mut(), count: 0 }
    }

    pub fn push(&mut self) {
        self.top = Box::into_raw(Box::new(Node { next: self.top })); //~ memory-leak
        self.count = self.count.wrapping_add(1);
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        while «self.count > 0¦!self.top.is_null()» {
            self.top = unsafe { Box::from_raw(self.top) }.next;
            self.count = self.count.wrapping_sub(1);
        }
    }
}
