//! An invariant holds of a value inside a result.
//@ contracts

pub struct Even(u8);

impl Even {
    shapecheck::invariant!(|even| even.0 == 0 || even.0 == 2);

    pub fn new() -> Self {
        Even(0)
    }

    pub fn split(&self) -> (u8, Self) { //~ broken-invariant
        (0, Even(«1¦2»))
    }
}
