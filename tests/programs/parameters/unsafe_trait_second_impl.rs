//! The second impl of an unsafe marker trait is wrong: a reference may not be zero.
//@ known-miss: missed: only the first impl of an unsafe trait is tried, so the function is wrongly proved

pub unsafe trait Zeroable: Sized {}
unsafe impl Zeroable for u32 {}
unsafe impl<T> Zeroable for Box<T> {}

pub fn zeroed<T: Zeroable>() -> T {
    unsafe { std::mem::MaybeUninit::zeroed().assume_init() } //~ invalid-value
}
