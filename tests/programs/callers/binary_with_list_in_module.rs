//! A list in a module of a binary gets the verdicts that it gets in a library.
//@ binary
//@ known-miss: unproved: inline assembly keeps `main` from being analysed

mod list {
    include!("auxiliary/stack.rs");

    impl<T> Stack<T> {
        pub fn free_top(&mut self) {
            if !self.top.is_null() {
                «drop(unsafe { Box::from_raw(self.top) })¦drop(self.pop())»
            }
        }
    }
}

use list::Stack;

fn main() {
    let mut stack = Stack::new();
    stack.push(1);
    unsafe { std::arch::asm!("") };
    stack.pop();
}
