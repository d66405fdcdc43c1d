//! A mutable reference needs the only handle.

include!("auxiliary/counted.rs");

impl<T> Counted<T> {
    pub fn get_mut(&mut self) -> Option<&mut T> {
        (self.count().get() <= «2¦1»).then(|| unsafe { &mut (*self.inner).value }) //~ use-after-free|aliasing
    }

    pub fn peek(&self) -> &T {
        self.get()
    }
}
