//! `DerefMut` to the inner Vec lets a caller empty a non-empty list.

pub struct NonEmpty(Vec<u8>);

impl NonEmpty {
    pub fn new(first: u8) -> Self {
        NonEmpty(vec![first])
    }

    pub fn first(&self) -> u8 {
        unsafe { *self.0.get_unchecked(0) } //~ out-of-bounds
    }
}

impl std::ops::Deref for NonEmpty {
    type Target = Vec<u8>;

    fn deref(&self) -> &Vec<u8> {
        &self.0
    }
}

«impl std::ops::DerefMut for NonEmpty {
    fn deref_mut(&mut self) -> &mut Vec<u8> {
        &mut self.0
    }
}¦»
