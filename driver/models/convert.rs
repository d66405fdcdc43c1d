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
