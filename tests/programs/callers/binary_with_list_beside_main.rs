//! A private list beside `main` gets the verdicts that it gets in a library.
//@ binary
//@ known-miss: unproved: inline assembly keeps `main` from being analysed

include!("auxiliary/private_stack.rs");

impl<T> Stack<T> {
    fn free_top(&mut self) {
        if !self.top.is_null() {
            «drop(unsafe { Box::from_raw(self.top) })¦drop(self.pop())»
        }
    }
}

fn main() {
    let mut stack = Stack::new();
    stack.push(1);
    unsafe { std::arch::asm!("") };
    stack.pop();
}
