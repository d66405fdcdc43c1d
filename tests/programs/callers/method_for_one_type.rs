//! A method that is only for one type is called too.

include!("auxiliary/stack.rs");

impl Stack<u8> {
    pub fn touch(&self) {
        if «true¦!self.top.is_null()» {
            let _copy = unsafe { (*self.top).value }; //~ null-deref
        }
    }
}
