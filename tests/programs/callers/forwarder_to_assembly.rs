//! A method that only calls what is not modelled is unproved.
//@ known-miss: unproved: inline assembly is not modelled

include!("auxiliary/stack.rs");

impl<T> Stack<T> {
    pub fn spin(&mut self) {
        self.pop();
        unsafe { std::arch::asm!("") }
    }

    pub fn spin_twice(&mut self) {
        self.spin();
        self.spin()
    }
}
