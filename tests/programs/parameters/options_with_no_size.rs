//! No invariant counts the `Some`s of a vector. Values with no size need no count where nothing duplicates them.

pub struct Slots<T>(Vec<Option<T>>);

impl<T> Slots<T> {
    pub fn new() -> Self {
        Slots(Vec::new())
    }

    pub fn push(&mut self, item: Option<T>) {
        self.0.push(item);
    }

    pub fn take(&mut self, index: usize) -> Option<T> { //~ double-free
        assert!(index < self.0.len());
        let slot = unsafe { self.0.get_unchecked_mut(index) };
        if size_of::<T>() == 0 {
            return «unsafe { std::ptr::read(slot) }¦slot.take()»;
        }
        slot.take()
    }
}
