//! The second impl of an unsafe marker trait is wrong: a reference may not be zero.
//@ known-miss: unproved: that an impl keeps the promise of an unsafe trait is not checked

pub unsafe trait Zeroable: Sized {}
unsafe impl Zeroable for u32 {}
«unsafe impl<T> Zeroable for Box<T> {}¦»

pub fn zeroed<T: Zeroable>() -> T {
    unsafe { std::mem::MaybeUninit::zeroed().assume_init() } //~ invalid-value
}
