//! A postcondition is checked at every return, also that of a `?`.
//@ contracts

pub fn first(flag: Option<bool>, out: &mut u8) -> Option<bool> {
    shapecheck::ensures!(*out == 1); //~ broken-invariant
    «¦*out = 1;»
    let flag = flag?;
    *out = 1;
    assert!(flag);
    Some(flag)
}
