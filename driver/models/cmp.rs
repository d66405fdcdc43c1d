//! `Ordering` and the comparison traits.

use core::cmp::Ordering::{Equal, Greater, Less};
use core::cmp::{self as real};
use core::marker::PhantomData;

use crate::builtin;
use crate::marker::{Exact, Scalar};

crate::declare_of!();

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(i8)]
pub enum Ordering {
    Less = -1,
    Equal = 0,
    Greater = 1,
}

impl Ordering {
    pub fn is_eq(self) -> bool {
        matches!(self, Ordering::Equal)
    }
    pub fn is_ne(self) -> bool {
        !self.is_eq()
    }
    pub fn is_lt(self) -> bool {
        matches!(self, Ordering::Less)
    }
    pub fn is_gt(self) -> bool {
        matches!(self, Ordering::Greater)
    }
    pub fn is_le(self) -> bool {
        !self.is_gt()
    }
    pub fn is_ge(self) -> bool {
        !self.is_lt()
    }
    pub fn reverse(self) -> Ordering {
        match self {
            Ordering::Less => Ordering::Greater,
            Ordering::Equal => Ordering::Equal,
            Ordering::Greater => Ordering::Less,
        }
    }
    pub fn then(self, other: Ordering) -> Ordering {
        if self.is_eq() { other } else { self }
    }
    pub fn then_with<F: FnOnce() -> Ordering>(self, f: F) -> Ordering {
        if self.is_eq() { f() } else { self }
    }
}

pub trait PartialEq<Rhs: ?Sized = Self> {
    fn eq(&self, other: &Rhs) -> bool;
    fn ne(&self, other: &Rhs) -> bool {
        !Self::eq(self, other)
    }
}

pub trait Eq: real::PartialEq {}

pub trait PartialOrd<Rhs: ?Sized = Self>: PartialEq<Rhs> {
    fn partial_cmp(&self, other: &Rhs) -> Option<real::Ordering>;
    fn lt(&self, other: &Rhs) -> bool {
        matches!(Self::partial_cmp(self, other), Some(Less))
    }
    fn le(&self, other: &Rhs) -> bool {
        matches!(Self::partial_cmp(self, other), Some(Less | Equal))
    }
    fn gt(&self, other: &Rhs) -> bool {
        matches!(Self::partial_cmp(self, other), Some(Greater))
    }
    fn ge(&self, other: &Rhs) -> bool {
        matches!(Self::partial_cmp(self, other), Some(Greater | Equal))
    }
}

pub trait Ord: PartialOrd {
    fn cmp(&self, other: &Self) -> real::Ordering;
    fn max(self, other: Self) -> Self
    where
        Self: Sized,
    {
        if Self::lt(&other, &self) { self } else { other }
    }
    fn min(self, other: Self) -> Self
    where
        Self: Sized,
    {
        if Self::lt(&other, &self) { other } else { self }
    }
    fn clamp(self, min: Self, max: Self) -> Self
    where
        Self: Sized,
    {
        if !Self::le(&min, &max) {
            builtin::panic()
        }
        if Self::lt(&self, &min) {
            min
        } else if Self::gt(&self, &max) {
            max
        } else {
            self
        }
    }
}

pub fn max<T: real::Ord>(a: T, b: T) -> T {
    a.max(b)
}
pub fn min<T: real::Ord>(a: T, b: T) -> T {
    a.min(b)
}

impl<T: Scalar> PartialEq for Of<T> {
    fn eq(&self, other: &Self) -> bool {
        builtin::eq(self.0, other.0)
    }
}

impl<T: Scalar> PartialOrd for Of<T> {
    fn partial_cmp(&self, other: &Self) -> Option<real::Ordering> {
        // Only a float can be unequal to itself.
        let ordered = builtin::eq(self.0, self.0) && builtin::eq(other.0, other.0);
        if ordered { Some(order(self.0, other.0)) } else { None }
    }
    fn lt(&self, other: &Self) -> bool {
        builtin::lt(self.0, other.0)
    }
    fn le(&self, other: &Self) -> bool {
        builtin::le(self.0, other.0)
    }
    fn gt(&self, other: &Self) -> bool {
        builtin::lt(other.0, self.0)
    }
    fn ge(&self, other: &Self) -> bool {
        builtin::le(other.0, self.0)
    }
}

impl<T: Exact> Ord for Of<T> {
    fn cmp(&self, other: &Self) -> real::Ordering {
        order(self.0, other.0)
    }
}

fn order<T: Copy>(a: T, b: T) -> real::Ordering {
    if builtin::lt(a, b) {
        Less
    } else if builtin::eq(a, b) {
        Equal
    } else {
        Greater
    }
}

macro_rules! references {
    ($($left:ty, $right:ty;)*) => {$(
        impl<A: ?Sized + real::PartialEq<B>, B: ?Sized> PartialEq<$right> for $left {
            fn eq(&self, other: &$right) -> bool { A::eq(self, other) }
            fn ne(&self, other: &$right) -> bool { A::ne(self, other) }
        }
    )*};
}
references!(&A, &B; &mut A, &mut B; &A, &mut B; &mut A, &B;);

macro_rules! ordered_references {
    ($($left:ty, $right:ty;)*) => {$(
        impl<A: ?Sized + real::PartialOrd<B>, B: ?Sized> PartialOrd<$right> for $left {
            fn partial_cmp(&self, other: &$right) -> Option<real::Ordering> {
                A::partial_cmp(self, other)
            }
            fn lt(&self, other: &$right) -> bool { A::lt(self, other) }
            fn le(&self, other: &$right) -> bool { A::le(self, other) }
            fn gt(&self, other: &$right) -> bool { A::gt(self, other) }
            fn ge(&self, other: &$right) -> bool { A::ge(self, other) }
        }

        impl<A: ?Sized + real::Ord> Ord for $left {
            fn cmp(&self, other: &Self) -> real::Ordering { A::cmp(self, other) }
        }
    )*};
}
ordered_references!(&A, &B; &mut A, &mut B;);

/// Compares values of a type by an expression of each.
macro_rules! by_key {
    ($([$($generics:tt)*] $ty:ty, $this:ident => $key:expr;)*) => {$(
        impl<$($generics)*> PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                ({ let $this = self; $key }) == ({ let $this = other; $key })
            }
        }

        impl<$($generics)*> PartialOrd for $ty {
            fn partial_cmp(&self, other: &Self) -> Option<real::Ordering> {
                Some(Ord::cmp(self, other))
            }
        }

        impl<$($generics)*> Ord for $ty {
            fn cmp(&self, other: &Self) -> real::Ordering {
                let (left, right) = ({ let $this = self; $key }, { let $this = other; $key });
                if left < right { Less } else if left == right { Equal } else { Greater }
            }
        }
    )*};
}

by_key! {
    [T: ?Sized] *const T, this => *this;
    [T: ?Sized] *mut T, this => *this;
    [T: ?Sized] core::ptr::NonNull<T>, this => this.as_ptr();
    [T: ?Sized] PhantomData<T>, _this => 0u8;
    [] (), _this => 0u8;
}

/// Compares two tuples. Only their last fields are asked the question itself.
macro_rules! in_turn {
    ($a:ident $b:ident $method:ident $test:ident $ty:ident $index:tt) => {
        $ty::$method(&$a.$index, &$b.$index)
    };
    ($a:ident $b:ident $method:ident $test:ident $ty:ident $index:tt $($rest:tt)+) => {
        match $ty::partial_cmp(&$a.$index, &$b.$index) {
            Some(Equal) => in_turn!($a $b $method $test $($rest)+),
            order => order.is_some_and(real::Ordering::$test),
        }
    };
}

macro_rules! tuple {
    ($($ty:ident $other:ident $index:tt),*) => {
        impl<$($ty: real::PartialEq),*> PartialEq for ($($ty,)*) {
            fn eq(&self, other: &Self) -> bool { $(self.$index == other.$index)&&* }
            fn ne(&self, other: &Self) -> bool { $(self.$index != other.$index)||* }
        }

        impl<$($ty: real::PartialOrd),*> PartialOrd for ($($ty,)*) {
            fn partial_cmp(&self, other: &Self) -> Option<real::Ordering> {
                $(match $ty::partial_cmp(&self.$index, &other.$index) {
                    Some(Equal) => {}
                    unequal => return unequal,
                })*
                Some(Equal)
            }
            fn lt(&self, other: &Self) -> bool { in_turn!(self other lt is_lt $($ty $index)*) }
            fn le(&self, other: &Self) -> bool { in_turn!(self other le is_le $($ty $index)*) }
            fn gt(&self, other: &Self) -> bool { in_turn!(self other gt is_gt $($ty $index)*) }
            fn ge(&self, other: &Self) -> bool { in_turn!(self other ge is_ge $($ty $index)*) }
        }

        impl<$($ty: real::Ord),*> Ord for ($($ty,)*) {
            fn cmp(&self, other: &Self) -> real::Ordering {
                $(match $ty::cmp(&self.$index, &other.$index) {
                    Equal => {}
                    unequal => return unequal,
                })*
                Equal
            }
        }
    };
}
crate::for_tuples!(tuple);

impl<A: real::PartialEq<B>, B> PartialEq<[B]> for [A] {
    fn eq(&self, other: &[B]) -> bool {
        if self.len() != other.len() {
            return false;
        }
        let mut others = other.iter();
        self.iter().all(|a| others.next().is_some_and(|b| !A::ne(a, b)))
    }
}

impl<T: real::PartialOrd> PartialOrd for [T] {
    fn partial_cmp(&self, other: &[T]) -> Option<real::Ordering> {
        Iterator::partial_cmp(self.iter(), other)
    }
}

impl<T: real::Ord> Ord for [T] {
    fn cmp(&self, other: &[T]) -> real::Ordering {
        Iterator::cmp(self.iter(), other)
    }
}

macro_rules! as_slices {
    ($([$($generics:tt)*] $left:ty, $right:ty;)*) => {$(
        impl<A: real::PartialEq<B>, B, $($generics)*> PartialEq<$right> for $left {
            fn eq(&self, other: &$right) -> bool { self[..] == other[..] }
        }
    )*};
}

as_slices! {
    [const N: usize] [A; N], [B; N];
    [const N: usize] [A; N], [B];
    [const N: usize] [A], [B; N];
    [const N: usize] &[A], [B; N];
    [const N: usize] ::real::vec::Vec<A>, [B; N];
    [] ::real::vec::Vec<A>, &[B];
    [] ::real::vec::Vec<A>, ::real::vec::Vec<B>;
}

/// All that a proof does to compare two texts, since no walk would tell it the answer.
fn skim(one: &str, other: &str) {
    builtin::observe(&one);
    builtin::observe(&other);
}

impl PartialEq for str {
    fn eq(&self, other: &str) -> bool {
        if builtin::is_proof() && self.len() == other.len() && !self.is_empty() {
            skim(self, other);
            return builtin::either();
        }
        self.as_bytes() == other.as_bytes()
    }
}

impl PartialOrd for str {
    fn partial_cmp(&self, other: &str) -> Option<real::Ordering> {
        Some(Ord::cmp(self, other))
    }
}

impl Ord for str {
    fn cmp(&self, other: &str) -> real::Ordering {
        if builtin::is_proof() && !self.is_empty() && !other.is_empty() {
            skim(self, other);
            let order = builtin::any();
            builtin::assume(order != real::Ordering::Equal || self.len() == other.len());
            return order;
        }
        Ord::cmp(self.as_bytes(), other.as_bytes())
    }
}

impl<T: real::PartialOrd, const N: usize> PartialOrd for [T; N] {
    fn partial_cmp(&self, other: &Self) -> Option<real::Ordering> {
        PartialOrd::partial_cmp(&self[..], &other[..])
    }
}

impl<T: real::Ord, const N: usize> Ord for [T; N] {
    fn cmp(&self, other: &Self) -> real::Ordering {
        Ord::cmp(&self[..], &other[..])
    }
}
