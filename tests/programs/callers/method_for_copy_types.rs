//! A method that is only for `Copy` types is called too.

include!("auxiliary/stack.rs");

impl<T: Copy> Stack<T> {
    pub fn touch(&self) {
        if «true¦!self.top.is_null()» {
            let _copy = unsafe { (*self.top).value }; //~ null-deref
        }
    }
}
