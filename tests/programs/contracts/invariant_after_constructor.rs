//! An invariant holds of what any constructor returns.
//@ contracts

pub struct Even(u8);

impl Even {
    shapecheck::invariant!(|even| even.0 == 0 || even.0 == 2);

    pub fn new() -> Self {
        Even(0)
    }

    pub fn other() -> Option<Self> { //~ broken-invariant
        Some(Even(«1¦2»))
    }
}
