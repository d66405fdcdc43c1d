//! A method that gives its receiver back lets the caller go on while the rest of the result lives.

pub struct Slot(Box<u32>);

impl Slot {
    pub fn new() -> Slot {
        Slot(Box::new(0))
    }

    pub fn reset(&mut self) {
        self.0 = Box::new(1);
    }

    pub fn value_and_self(&mut self) -> («&u32¦u32», &mut Slot) {
        let value: *const u32 = &*self.0;
        (unsafe { «&¦»*value }, self) //~ use-after-free
    }
}
