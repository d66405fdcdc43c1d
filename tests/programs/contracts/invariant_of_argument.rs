//! An invariant holds of a second value that a method changes.
//@ contracts

pub struct Even(u8);

impl Even {
    shapecheck::invariant!(|even| even.0 == 0 || even.0 == 2);

    pub fn new() -> Self {
        Even(0)
    }

    pub fn take(&mut self, other: &mut Self) { //~ broken-invariant
        self.0 = other.0;
        other.0 = «1¦0»;
    }
}
