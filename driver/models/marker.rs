//! Marker types, and the classes of primitive types that other models are generic over.

pub struct PhantomData<T: ?Sized>(core::marker::PhantomData<T>);

#[derive(Clone, Copy, Default)]
pub struct PhantomPinned;

pub trait Copy: Clone {}

/// A number, `bool` or `char`.
pub trait Scalar: core::marker::Copy {}
/// A scalar that is not a float.
pub trait Exact: Scalar {}
/// An integer or a float.
pub trait Number: Scalar {}
pub trait Int: Exact + Number {}

macro_rules! classify {
    ($class:ident: $($ty:ty),*) => {$(impl $class for $ty {})*};
}

classify!(Int: u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
classify!(Number: u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64);
classify!(Exact: u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, bool, char);
classify!(Scalar: u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
classify!(Scalar: bool, char, f32, f64);

impl<T: ?Sized> core::marker::Copy for PhantomData<T> {}

impl<T: ?Sized> Clone for PhantomData<T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// An integer whose size is the alignment of the target's 8-byte numbers.
#[cfg(all(target_arch = "x86", not(windows)))]
pub type WideAlignment = u32;
#[cfg(not(all(target_arch = "x86", not(windows))))]
pub type WideAlignment = u64;
