//! A postcondition sees the values of the parameters at entry, and moves nothing.
//@ contracts

pub struct Pair(pub u8, pub u8);

pub fn pass(value: Box<u8>, mut pair: Pair, fails: bool) -> (Box<u8>, u8) {
    shapecheck::ensures!(|(it, _)| **it == *value);
    shapecheck::ensures!(|it| it.1 == pair.0 || it.1 == pair.1); //~ broken-invariant
    assert!(!fails);
    let before = pair.0;
    pair.0 = 7;
    (value, «pair.0¦before»)
}
