//! A method stores a reference into itself in the caller's slot, with an unbound lifetime.

pub struct Store {
    value: Box<u32>,
}

impl Store {
    pub fn new(value: u32) -> Self {
        Store { value: Box::new(value) }
    }

    pub fn lookup<'a>(&«¦'a »self, out: &mut Option<&'a u32>) {
        *out = Some(unsafe { &*(&*self.value as *const u32) }); //~ use-after-free
    }
}
