//! A method stores a reference into itself in the caller's slot, with an unbound lifetime.
//@ known-miss: UNSOUND: a reference that is stored through an argument is not read later

pub struct Store {
    value: Box<u32>,
}

impl Store {
    pub fn new(value: u32) -> Self {
        Store { value: Box::new(value) }
    }

    pub fn lookup<'a>(&self, out: &mut Option<&'a u32>) {
        *out = Some(unsafe { &*(&*self.value as *const u32) }); //~ use-after-free
    }
}
