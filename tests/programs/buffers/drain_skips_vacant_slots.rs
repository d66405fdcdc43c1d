//! A drain goes on until it meets a value, so its cursor may end anywhere in a buffer that is all moved out.

pub struct Slots<T>(Vec<Option<T>>);
pub struct Drain<'a, T>(std::vec::Drain<'a, Option<T>>);

impl<T> Slots<T> {
    pub fn new() -> Self {
        Slots(Vec::new())
    }

    pub fn push(&mut self, item: Option<T>) {
        self.0.push(item);
    }

    pub fn first(&self) -> Option<&T> {
        if «self.0.capacity()¦self.0.len()» == 0 {
            return None;
        }
        unsafe { self.0.get_unchecked(0) }.as_ref() //~ out-of-bounds
    }

    pub fn drain(&mut self) -> Drain<'_, T> {
        Drain(self.0.drain(..))
    }
}

impl<T: Clone> Clone for Slots<T> {
    fn clone(&self) -> Self {
        Slots(self.0.clone())
    }
}

impl<T> Iterator for Drain<'_, T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.0.by_ref().flatten().next()
    }
}
