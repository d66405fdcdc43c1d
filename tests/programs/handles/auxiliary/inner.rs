// A handle with a count of the type `Count`, and no weak handles. A fault that has no marker of its
// own shows when the count is next used.

use std::cell::Cell;

struct Inner<T> {
    count: Cell<Count>,
    value: T,
}

pub struct Counted<T> {
    inner: *mut Inner<T>,
}

impl<T> Counted<T> {
    pub fn new(value: T) -> Self {
        Counted { inner: Box::into_raw(Box::new(Inner { count: Cell::new(1), value })) }
    }

    fn count(&self) -> &Cell<Count> {
        unsafe { &(*self.inner).count } //~ use-after-free
    }

    pub fn get(&self) -> &T {
        unsafe { &(*self.inner).value }
    }
}
