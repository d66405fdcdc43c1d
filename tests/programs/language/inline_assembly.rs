//! Inline assembly that does nothing.
//@ known-miss: unproved: inline assembly is not modelled

pub fn assembly() {
    unsafe { std::arch::asm!("nop") }
}
