//! A wrapper holds any impl of an unsafe trait, one of which is a reference.

pub unsafe trait Sink {
    fn room(&self) -> usize;
    /// Needs `room() > 0`.
    unsafe fn poke(&mut self);
}

unsafe impl Sink for &mut [u8] {
    fn room(&self) -> usize {
        self.len()« + 1¦»
    }

    unsafe fn poke(&mut self) {
        unsafe { *self.get_unchecked_mut(0) = 1 } //~ out-of-bounds
    }
}

pub struct Wrap<B> {
    inner: B,
}

impl<B> Wrap<B> {
    pub fn new(inner: B) -> Self {
        Wrap { inner }
    }

    pub fn into_inner(self) -> B {
        self.inner
    }
}

impl<B: Sink> Wrap<B> {
    pub fn touch(&mut self) {
        if self.inner.room() > 0 {
            unsafe { self.inner.poke() }
        }
    }
}
