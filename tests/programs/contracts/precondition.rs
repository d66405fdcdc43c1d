//! A precondition is checked at each call.
//@ contracts

unsafe fn get(p: *const u8) -> u8 {
    shapecheck::requires!(*p > 1); //~ broken-invariant
    *p
}

pub fn call() -> u8 {
    unsafe { get(&2) ^ get(&«1¦3») }
}
