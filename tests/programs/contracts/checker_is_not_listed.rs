//! A function that only contracts call is not listed. The twin reads through null.
//@ contracts

pub unsafe fn is_set(p: *const u8) -> bool {
    *p != 0
}

pub unsafe fn get(p: *const u8) -> u8 {
    shapecheck::requires!(is_set(p));
    «let p: *const u8 = std::ptr::null();¦»
    *p //~ null-deref
}
