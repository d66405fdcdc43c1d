//! An invariant holds when a method panics.
//@ contracts

pub struct Even(u8);

impl Even {
    shapecheck::invariant!(|even| even.0 == 0 || even.0 == 2);

    pub fn new() -> Self {
        Even(0)
    }

    pub fn with(&mut self, f: impl FnOnce()) { //~ broken-invariant
        «self.0 = 1;¦»
        f();
        self.0 = 2;
    }
}
