//! `Option`, and the methods of `bool` that make one.

use core::convert::Infallible;
use core::mem;
use core::ops::{ControlFlow, Deref, DerefMut};
use core::pin::Pin;

use self::Option::{None, Some};
use crate::builtin;
use crate::iter::{IntoIterator, Iterator};
use crate::ops::{FromResidual, Try};

crate::declare_of!();

#[derive(Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Option<T> {
    None,
    Some(T),
}

impl<T: Clone> Clone for Option<T> {
    fn clone(&self) -> Self {
        match self {
            Option::Some(value) => Option::Some(value.clone()),
            Option::None => Option::None,
        }
    }
    fn clone_from(&mut self, source: &Self) {
        match (self, source) {
            (Option::Some(value), Option::Some(source)) => value.clone_from(source),
            (this, source) => *this = source.clone(),
        }
    }
}

impl<T> Option<T> {
    pub fn is_some(&self) -> bool {
        matches!(self, Some(_))
    }
    pub fn is_none(&self) -> bool {
        matches!(self, None)
    }
    pub fn is_some_and(self, f: impl FnOnce(T) -> bool) -> bool {
        self.map_or(false, f)
    }
    pub fn is_none_or(self, f: impl FnOnce(T) -> bool) -> bool {
        self.map_or(true, f)
    }
    pub fn as_ref(&self) -> Option<&T> {
        match self {
            Some(value) => Some(value),
            None => None,
        }
    }
    pub fn as_mut(&mut self) -> Option<&mut T> {
        match self {
            Some(value) => Some(value),
            None => None,
        }
    }
    pub fn as_pin_mut(self: Pin<&mut Self>) -> Option<Pin<&mut T>> {
        unsafe { self.get_unchecked_mut().as_mut().map(|value| Pin::new_unchecked(value)) }
    }
    pub fn as_deref(&self) -> Option<&T::Target>
    where
        T: Deref,
    {
        self.as_ref().map(T::deref)
    }
    pub fn as_deref_mut(&mut self) -> Option<&mut T::Target>
    where
        T: DerefMut,
    {
        self.as_mut().map(T::deref_mut)
    }
    pub fn expect(self, _: &str) -> T {
        self.unwrap()
    }
    pub fn unwrap(self) -> T {
        match self {
            Some(value) => value,
            None => builtin::panic(),
        }
    }
    pub fn unwrap_or(self, default: T) -> T {
        match self {
            Some(value) => value,
            None => default,
        }
    }
    pub fn unwrap_or_else<F: FnOnce() -> T>(self, f: F) -> T {
        match self {
            Some(value) => value,
            None => f(),
        }
    }
    pub fn unwrap_or_default(self) -> T
    where
        T: Default,
    {
        self.unwrap_or_else(T::default)
    }
    pub unsafe fn unwrap_unchecked(self) -> T {
        builtin::require(self.is_some(), "`unwrap_unchecked` is called on `None`");
        self.unwrap()
    }
    pub fn map<U, F: FnOnce(T) -> U>(self, f: F) -> Option<U> {
        match self {
            Some(value) => Some(f(value)),
            None => None,
        }
    }
    pub fn inspect<F: FnOnce(&T)>(self, f: F) -> Self {
        if let Some(value) = &self {
            f(value);
        }
        self
    }
    pub fn map_or<U, F: FnOnce(T) -> U>(self, default: U, f: F) -> U {
        match self {
            Some(value) => f(value),
            None => default,
        }
    }
    pub fn map_or_else<U, D: FnOnce() -> U, F: FnOnce(T) -> U>(self, default: D, f: F) -> U {
        match self {
            Some(value) => f(value),
            None => default(),
        }
    }
    pub fn ok_or<E>(self, error: E) -> Result<T, E> {
        match self {
            Some(value) => Ok(value),
            None => Err(error),
        }
    }
    pub fn ok_or_else<E, F: FnOnce() -> E>(self, f: F) -> Result<T, E> {
        match self {
            Some(value) => Ok(value),
            None => Err(f()),
        }
    }
    pub fn and<U>(self, other: Option<U>) -> Option<U> {
        match self {
            Some(_) => other,
            None => None,
        }
    }
    pub fn and_then<U, F: FnOnce(T) -> Option<U>>(self, f: F) -> Option<U> {
        match self {
            Some(value) => f(value),
            None => None,
        }
    }
    pub fn filter<P: FnOnce(&T) -> bool>(self, keep: P) -> Self {
        if let Some(value) = self
            && keep(&value)
        {
            return Some(value);
        }
        None
    }
    pub fn or(self, other: Self) -> Self {
        match self {
            Some(value) => Some(value),
            None => other,
        }
    }
    pub fn or_else<F: FnOnce() -> Self>(self, f: F) -> Self {
        match self {
            Some(value) => Some(value),
            None => f(),
        }
    }
    pub fn xor(self, other: Self) -> Self {
        match (self, other) {
            (Some(value), None) | (None, Some(value)) => Some(value),
            _ => None,
        }
    }
    pub fn zip<U>(self, other: Option<U>) -> Option<(T, U)> {
        match (self, other) {
            (Some(a), Some(b)) => Some((a, b)),
            _ => None,
        }
    }
    pub fn insert(&mut self, value: T) -> &mut T {
        *self = Some(value);
        self.as_mut().unwrap()
    }
    pub fn get_or_insert(&mut self, value: T) -> &mut T {
        self.get_or_insert_with(|| value)
    }
    pub fn get_or_insert_with<F: FnOnce() -> T>(&mut self, f: F) -> &mut T {
        if self.is_none() {
            *self = Some(f());
        }
        self.as_mut().unwrap()
    }
    pub fn take(&mut self) -> Self {
        mem::replace(self, None)
    }
    pub fn take_if<P: FnOnce(&mut T) -> bool>(&mut self, wanted: P) -> Self {
        if self.as_mut().map_or(false, wanted) { self.take() } else { None }
    }
    pub fn replace(&mut self, value: T) -> Self {
        mem::replace(self, Some(value))
    }
    pub fn iter(&self) -> Iter<'_, T> {
        Iter(self.as_ref())
    }
    pub fn iter_mut(&mut self) -> IterMut<'_, T> {
        IterMut(self.as_mut())
    }
}

impl<T> Option<&T> {
    pub fn copied(self) -> Option<T>
    where
        T: Copy,
    {
        self.map(|value| *value)
    }
    pub fn cloned(self) -> Option<T>
    where
        T: Clone,
    {
        self.map(T::clone)
    }
}

impl<T> Option<&mut T> {
    pub fn copied(self) -> Option<T>
    where
        T: Copy,
    {
        self.map(|value| *value)
    }
    pub fn cloned(self) -> Option<T>
    where
        T: Clone,
    {
        self.map(|value| value.clone())
    }
}

impl<T> Option<Option<T>> {
    pub fn flatten(self) -> Option<T> {
        self.unwrap_or(None)
    }
}

impl<T, E> Option<Result<T, E>> {
    pub fn transpose(self) -> Result<Option<T>, E> {
        match self {
            Some(Ok(value)) => Ok(Some(value)),
            Some(Err(error)) => Err(error),
            None => Ok(None),
        }
    }
}

impl<T> Default for Option<T> {
    fn default() -> Self {
        None
    }
}

impl<T> From<T> for Option<T> {
    fn from(value: T) -> Self {
        Some(value)
    }
}

impl<T> Try for Option<T> {
    type Output = T;
    type Residual = Option<Infallible>;
    fn from_output(value: T) -> Self {
        Some(value)
    }
    fn branch(self) -> ControlFlow<Option<Infallible>, T> {
        match self {
            Some(value) => ControlFlow::Continue(value),
            None => ControlFlow::Break(None),
        }
    }
}

impl<T> FromResidual<Option<Infallible>> for Option<T> {
    fn from_residual(_: Option<Infallible>) -> Self {
        None
    }
}

pub struct Iter<'a, T>(Option<&'a T>);
pub struct IterMut<'a, T>(Option<&'a mut T>);
pub struct IntoIter<T>(Option<T>);

macro_rules! iterators {
    ($([$($generics:tt)*] $source:ty => $iterator:ty, $item:ty, $this:ident => $make:expr;)*) => {$(
        impl<$($generics)*> Iterator for $iterator {
            type Item = $item;
            fn next(&mut self) -> core::option::Option<$item> {
                builtin::reinterpret(self.0.take())
            }
            fn size_hint(&self) -> (usize, core::option::Option<usize>) {
                crate::iter::exactly(self.0.is_some() as usize)
            }
        }

        impl<$($generics)*> IntoIterator for $source {
            type Item = $item;
            type IntoIter = $iterator;
            fn into_iter(self) -> $iterator { let $this = self; $make }
        }
    )*};
}

iterators! {
    ['a, T] &'a Option<T> => Iter<'a, T>, &'a T, this => this.iter();
    ['a, T] &'a mut Option<T> => IterMut<'a, T>, &'a mut T, this => this.iter_mut();
    [T] Option<T> => IntoIter<T>, T, this => IntoIter(this);
}

impl Of<bool> {
    pub fn then<T, F: FnOnce() -> T>(this: bool, f: F) -> Option<T> {
        if this { Some(f()) } else { None }
    }
    pub fn then_some<T>(this: bool, value: T) -> Option<T> {
        if this { Some(value) } else { None }
    }
}
