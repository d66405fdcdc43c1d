//! The second impl of an unsafe marker trait is wrong: a reference may not be zero.

pub unsafe trait Zeroable: Sized {}
unsafe impl Zeroable for u32 {}
«unsafe impl<T> Zeroable for Box<T> {}¦»

pub fn zeroed<T: Zeroable>() -> T {
    unsafe { std::mem::MaybeUninit::zeroed().assume_init() } //~ invalid-value
}
