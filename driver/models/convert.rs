//! Conversions.

use core::convert as real;

use crate::builtin;
use crate::marker::{Int, Scalar};
use crate::num::TryFromIntError;

crate::declare_of!();

#[derive(Clone, Copy, Debug)]
pub enum Infallible {}

pub fn identity<T>(value: T) -> T {
    value
}

pub trait From<T>: Sized {
    fn from(value: T) -> Self;
}
pub trait Into<T>: Sized {
    fn into(self) -> T;
}
pub trait TryFrom<T>: Sized {
    type Error;
    fn try_from(value: T) -> Result<Self, Self::Error>;
}
pub trait TryInto<T>: Sized {
    type Error;
    fn try_into(self) -> Result<T, Self::Error>;
}
pub trait AsRef<T: ?Sized> {
    fn as_ref(&self) -> &T;
}
pub trait AsMut<T: ?Sized> {
    fn as_mut(&mut self) -> &mut T;
}

impl<T> From<T> for T {
    fn from(value: T) -> T {
        value
    }
}

impl<T, U: real::From<T>> Into<U> for T {
    fn into(self) -> U {
        U::from(self)
    }
}

impl<T, U: real::TryFrom<T>> TryInto<U> for T {
    type Error = U::Error;
    fn try_into(self) -> Result<U, U::Error> {
        U::try_from(self)
    }
}

/// Between scalars, std has only the conversions that lose nothing.
mod lossless {
    use super::{Scalar, builtin};

    crate::declare_of!();

    impl<A: Scalar, B: Scalar> From<A> for Of<B> {
        fn from(value: A) -> Self {
            Of(builtin::cast(value))
        }
    }
}

/// The conversions between integers that std declares not to fail.
mod widening {
    use super::{Infallible, Int, TryFrom, builtin};

    crate::declare_of!();

    pub trait Widens<B> {}

    macro_rules! widens {
        ($($from:ty: $($to:ty)*;)*) => {$($(impl Widens<$to> for $from {})*)*};
    }

    widens! {
        u8: u8 u16 u32 u64 u128 usize i16 i32 i64 i128 isize;
        u16: u16 u32 u64 u128 usize i32 i64 i128;
        u32: u32 u64 u128 i64 i128;
        u64: u64 u128 i128;
        u128: u128;
        usize: usize;
        i8: i8 i16 i32 i64 i128 isize;
        i16: i16 i32 i64 i128 isize;
        i32: i32 i64 i128;
        i64: i64 i128;
        i128: i128;
        isize: isize;
    }

    /// Of two impls that fit, the driver takes the first.
    impl<A: Int + Widens<B>, B: Int> TryFrom<A> for Of<B> {
        type Error = Infallible;
        fn try_from(value: A) -> Result<Self, Infallible> {
            Ok(Of(builtin::cast(value)))
        }
    }
}

impl<A: Int, B: Int> TryFrom<A> for Of<B> {
    type Error = TryFromIntError;
    fn try_from(value: A) -> Result<Self, TryFromIntError> {
        let result: B = builtin::cast(value);
        let same_sign = crate::num::is_negative(value) == crate::num::is_negative(result);
        if same_sign && builtin::eq(builtin::cast(result), value) {
            Ok(Of(result))
        } else {
            Err(TryFromIntError(()))
        }
    }
}

impl<T: ?Sized + real::AsRef<U>, U: ?Sized> AsRef<U> for &T {
    fn as_ref(&self) -> &U {
        T::as_ref(self)
    }
}

impl<T: ?Sized + real::AsRef<U>, U: ?Sized> AsRef<U> for &mut T {
    fn as_ref(&self) -> &U {
        T::as_ref(self)
    }
}

impl<T: ?Sized + real::AsMut<U>, U: ?Sized> AsMut<U> for &mut T {
    fn as_mut(&mut self) -> &mut U {
        T::as_mut(self)
    }
}

impl<T> AsRef<[T]> for [T] {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T> AsMut<[T]> for [T] {
    fn as_mut(&mut self) -> &mut [T] {
        self
    }
}

impl<T, const N: usize> AsRef<[T]> for [T; N] {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T, const N: usize> AsMut<[T]> for [T; N] {
    fn as_mut(&mut self) -> &mut [T] {
        self
    }
}

impl AsRef<str> for str {
    fn as_ref(&self) -> &str {
        self
    }
}

impl AsRef<[u8]> for str {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}
