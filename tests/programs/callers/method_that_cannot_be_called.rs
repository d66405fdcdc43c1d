//! A method that cannot be called costs only the proofs of what it calls. This one reads the top of
//! a stack that may be empty.
//@ known-miss: missed: no arbitrary `Lines` can be made

include!("auxiliary/stack.rs");

impl<T> Stack<T> {
    pub fn log(&self, _: &std::str::Lines<'_>) {
        self.first();
    }

    fn first(&self) -> &T { //~ null-deref
        unsafe { &(*self.top).value } //~ null-deref
    }
}
