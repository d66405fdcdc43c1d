//! A check must hold where it stands.
//@ contracts

pub fn f(n: u8) {
    if n «>=¦>» 4 {
        shapecheck::check!(n > 4); //~ broken-invariant
    }
}
