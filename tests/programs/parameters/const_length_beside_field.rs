//! A raw write just past an array of any length is not excused by the room that a proof gives that array.
//@ known-miss: missed: runs try few values of a const parameter

pub struct Buffer<const N: usize> {
    bytes: [u8; N],
}

impl<const N: usize> Buffer<N> {
    pub fn new() -> Self {
        Buffer { bytes: [0; N] }
    }

    pub fn set(&mut self, at: usize) {
        if at < N «|| at == N && N == 1000¦» {
            unsafe { (&raw mut self.bytes).cast::<u8>().wrapping_add(at).write(1) } //~ out-of-bounds
        }
    }
}
