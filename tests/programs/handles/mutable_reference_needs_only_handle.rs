//! A mutable reference needs the only handle.

include!("auxiliary/counted.rs");

impl<T> Counted<T> {
    pub fn get_mut(&mut self) -> Option<&mut T> { //~ use-after-free
        (self.count().get() <= «2¦1»).then(|| unsafe { &mut (*self.inner).value })
    }

    pub fn peek(&self) -> &T { //~ use-after-free
        self.get()
    }
}
