//! Sound: an array length in the header of an impl is a constant expression.

pub struct Big(pub [u8; 4]);

impl From<[u8; std::mem::size_of::<Big>()]> for Big {
    fn from(a: [u8; std::mem::size_of::<Self>()]) -> Self {
        «let _past_the_end = unsafe { *a.as_ptr().add(4) };¦» //~ out-of-bounds
        unsafe { std::mem::transmute(a) }
    }
}
