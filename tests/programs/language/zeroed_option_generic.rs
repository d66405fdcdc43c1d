//! A zeroed `Option<T>` is taken for `None`; for `T = String` it is `Some` of a null string.
//@ known-miss: possible: no run has a parameter for which zero is `Some`

pub struct Slot<T> {
    value: Option<T>,
}

impl<T> Slot<T> {
    pub fn new() -> Self {
        Slot { value: unsafe { std::mem::zeroed() } } //~ invalid-value|null-deref
    }

    pub fn put(&mut self, value: T) {
        self.value = Some(value)
    }

    pub fn get(&self) -> Option<&T> {
        self.value.as_ref()
    }
}
