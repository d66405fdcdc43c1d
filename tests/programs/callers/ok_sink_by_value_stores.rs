//! Sound: a by-value handle stores its argument in a slot of the same lifetime.

pub struct Slot<'s, 'a> {
    place: &'s mut &'a u32,
}

pub struct Holder<'a> {
    value: &'a u32,
}

impl<'a> Holder<'a> {
    pub fn new(value: &'a u32) -> Self {
        Holder { value }
    }

    pub fn slot(&mut self) -> Slot<'_, 'a> {
        Slot { place: &mut self.value }
    }

    pub fn get(&self) -> u32 {
        unsafe { std::ptr::read(self.value) } //~ use-after-scope
    }
}

impl<'s, 'a> Slot<'s, 'a> {
    pub fn insert(self, value: &«¦'a »u32) {
        *self.place = «unsafe { &*(value as *const u32) }¦value»
    }
}
