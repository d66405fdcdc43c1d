//! Sound: a vacant entry, taken by value, stores a reference of the map's own lifetime.

pub struct Cache<'a> {
    value: Option<&'a u32>,
}

pub struct Vacant<'m, 'a> {
    cache: &'m mut Cache<'a>,
}

impl<'a> Cache<'a> {
    pub fn new() -> Self {
        Cache { value: None }
    }

    pub fn vacant(&mut self) -> Vacant<'_, 'a> {
        Vacant { cache: self }
    }

    pub fn get(&self) -> Option<u32> {
        self.value.copied()
    }
}

impl<'m, 'a> Vacant<'m, 'a> {
    pub fn insert(self, value: &«¦'a »u32) -> &'m u32 {
        self.cache.value = Some(«unsafe { &*(value as *const u32) }¦value»);
        unsafe { self.cache.value.unwrap_unchecked() } //~ use-after-scope
    }
}
