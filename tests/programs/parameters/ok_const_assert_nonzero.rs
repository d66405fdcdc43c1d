//! A compile-time assertion rules out N = 0.

pub struct Ring<const N: usize> {
    slots: [u8; N],
    at: usize,
}

impl<const N: usize> Ring<N> {
    const NONZERO: () = assert!(N «< 1000¦> 0»);

    pub fn new() -> Self {
        let () = Self::NONZERO;
        Ring { slots: [0; N], at: 0 }
    }

    pub fn push(&mut self, byte: u8) {
        unsafe { *self.slots.get_unchecked_mut(self.at) = byte }; //~ out-of-bounds
        self.at = if self.at + 1 == N { 0 } else { self.at + 1 };
    }
}
