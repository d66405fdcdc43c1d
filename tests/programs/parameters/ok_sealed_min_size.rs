//! Sound: a sealed trait is implemented only for types of at least two bytes.
//@ known-miss: false-warning: a stranger is taken to implement a sealed trait, and only rustc rules it out

mod sealed {
    pub trait Sealed {}
    impl Sealed for u16 {}
    impl Sealed for u32 {}
}

pub trait Word: sealed::Sealed + Copy {}

impl Word for u16 {}
impl Word for u32 {}

pub fn low_half<W: Word>(word: &W) -> u16 {
    unsafe { (word as *const W as *const u16).read_unaligned() }
}
