//! The impls of a sealed trait wrap each other, so choosing one must end. The twin reads too far.

mod private {
    pub trait Sealed {}
}

pub trait Count: private::Sealed {}
impl<C: private::Sealed> Count for C {}

pub struct One;
pub struct More<C>(pub C);
pub struct Relaxed<C>(pub C);
impl private::Sealed for One {}
impl<C: Count> private::Sealed for More<C> {}
impl<C: Count> private::Sealed for Relaxed<C> {}

pub fn first<C: private::Sealed>(_count: C) -> u8 {
    let pair = [1, 2];
    unsafe { *pair.get_unchecked(«2¦1») } //~ out-of-bounds
}
