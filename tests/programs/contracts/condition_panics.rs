//! A condition that panics does not hold.
//@ contracts

pub fn f(n: Option<u8>) {
    shapecheck::check!(«¦n.is_none() || »n.unwrap() <= 255); //~ broken-invariant
}
