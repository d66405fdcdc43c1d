//! Sound: an array length in the header of an impl is a constant expression.
//@ known-miss: CRASH: the stack overflows on the `size_of` in the header

pub struct Big(pub [u8; 4]);

impl From<[u8; std::mem::size_of::<Big>()]> for Big {
    fn from(a: [u8; std::mem::size_of::<Self>()]) -> Self {
        unsafe { std::mem::transmute(a) }
    }
}
