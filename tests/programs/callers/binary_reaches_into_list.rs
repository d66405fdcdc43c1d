//! A `main` that writes to the fields of a list takes its proofs away.
//@ binary
//@ known-miss: missed: inline assembly keeps `main` from being analysed

include!("auxiliary/private_stack.rs");

fn main() {
    let mut stack = Stack::new();
    stack.push(1);
    unsafe { std::arch::asm!("") };
    stack.top = 8 as *mut _;
} //~ out-of-bounds|null-deref|invalid-free
