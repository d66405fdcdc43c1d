//! Operator traits, `Try` and ranges.

use core::convert::Infallible;

use crate::builtin;
use crate::iter::{self, DoubleEndedIterator, ExactSizeIterator, Iterator};
use crate::marker::{Int, Scalar};
use crate::num::{self, one};

crate::declare_of!();

pub trait Deref {
    type Target: ?Sized;
    fn deref(&self) -> &Self::Target;
}
pub trait DerefMut: Deref {
    fn deref_mut(&mut self) -> &mut Self::Target;
}

impl<T: ?Sized> Deref for &T {
    type Target = T;
    fn deref(&self) -> &T {
        self
    }
}

impl<T: ?Sized> Deref for &mut T {
    type Target = T;
    fn deref(&self) -> &T {
        self
    }
}

impl<T: ?Sized> DerefMut for &mut T {
    fn deref_mut(&mut self) -> &mut T {
        self
    }
}

pub trait Index<I: ?Sized> {
    type Output: ?Sized;
    fn index(&self, index: I) -> &Self::Output
    where
        I: Sized;
}
pub trait IndexMut<I>: Index<I> {
    fn index_mut(&mut self, index: I) -> &mut Self::Output;
}

// The driver itself implements these three for closures, functions and function pointers.
pub trait FnOnce<Args> {
    type Output;
    fn call_once(self, args: Args) -> Self::Output;
    /// Whether all its code is the caller's, who then chooses what its panics carry.
    fn __is_callers() -> bool {
        builtin::parameter_use::<Self>() == crate::any::PARAMETER
    }
}
pub trait FnMut<Args>: FnOnce<Args> {
    fn call_mut(&mut self, args: Args) -> Self::Output;
}
pub trait Fn<Args>: FnMut<Args> {
    fn call(&self, args: Args) -> Self::Output;
}

impl<A, F: ?Sized + Fn<A>> FnOnce<A> for &F {
    type Output = F::Output;
    fn call_once(self, args: A) -> F::Output {
        F::call(self, args)
    }
}

impl<A, F: ?Sized + Fn<A>> FnMut<A> for &F {
    fn call_mut(&mut self, args: A) -> F::Output {
        F::call(self, args)
    }
}

impl<A, F: ?Sized + Fn<A>> Fn<A> for &F {
    fn call(&self, args: A) -> F::Output {
        F::call(self, args)
    }
}

impl<A, F: ?Sized + FnMut<A>> FnOnce<A> for &mut F {
    type Output = F::Output;
    fn call_once(self, args: A) -> F::Output {
        F::call_mut(self, args)
    }
}

impl<A, F: ?Sized + FnMut<A>> FnMut<A> for &mut F {
    fn call_mut(&mut self, args: A) -> F::Output {
        F::call_mut(self, args)
    }
}

pub trait Try: FromResidual<Self::Residual> {
    type Output;
    type Residual;
    fn from_output(output: Self::Output) -> Self;
    fn branch(self) -> core::ops::ControlFlow<Self::Residual, Self::Output>;
}

pub trait FromResidual<R = <Self as Try>::Residual> {
    fn from_residual(residual: R) -> Self;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ControlFlow<B, C = ()> {
    Continue(C),
    Break(B),
}

impl<B, C> ControlFlow<B, C> {
    pub fn is_break(&self) -> bool {
        matches!(self, ControlFlow::Break(_))
    }
    pub fn is_continue(&self) -> bool {
        !self.is_break()
    }
}

impl<B, C> Try for ControlFlow<B, C> {
    type Output = C;
    type Residual = ControlFlow<B, Infallible>;
    fn from_output(output: C) -> Self {
        ControlFlow::Continue(output)
    }
    fn branch(self) -> core::ops::ControlFlow<Self::Residual, C> {
        match self {
            ControlFlow::Continue(output) => core::ops::ControlFlow::Continue(output),
            ControlFlow::Break(value) => core::ops::ControlFlow::Break(ControlFlow::Break(value)),
        }
    }
}

impl<B, C> FromResidual<ControlFlow<B, Infallible>> for ControlFlow<B, C> {
    fn from_residual(ControlFlow::Break(value): ControlFlow<B, Infallible>) -> Self {
        ControlFlow::Break(value)
    }
}

/// A scalar or a reference to one, either of which an operator takes.
pub trait Operand {
    type Value: Scalar;
    fn value(self) -> Self::Value;
}

impl<T: Scalar> Operand for Of<T> {
    type Value = T;
    fn value(self) -> T {
        self.0
    }
}

impl<T: Scalar> Operand for &T {
    type Value = T;
    fn value(self) -> T {
        *self
    }
}

macro_rules! operators {
    ($($name:ident $method:ident, $assign:ident $assign_method:ident = $function:path;)*) => {$(
        pub trait $name<Rhs = Self> { type Output; fn $method(self, other: Rhs) -> Self::Output; }
        pub trait $assign<Rhs = Self> { fn $assign_method(&mut self, other: Rhs); }

        impl<L: Operand, R: Operand> $name<R> for Of<L> {
            type Output = L::Value;
            fn $method(self, other: R) -> L::Value {
                $function(self.0.value(), builtin::cast(other.value()))
            }
        }

        impl<L: Scalar, R: Operand> $assign<R> for Of<L> {
            fn $assign_method(&mut self, other: R) {
                self.0 = $function(self.0, builtin::cast(other.value()));
            }
        }
    )*};
}

operators! {
    Add add, AddAssign add_assign = num::add;
    Sub sub, SubAssign sub_assign = num::sub;
    Mul mul, MulAssign mul_assign = num::mul;
    Div div, DivAssign div_assign = num::div;
    Rem rem, RemAssign rem_assign = num::rem;
    BitAnd bitand, BitAndAssign bitand_assign = builtin::and;
    BitOr bitor, BitOrAssign bitor_assign = builtin::or;
    BitXor bitxor, BitXorAssign bitxor_assign = builtin::xor;
    Shl shl, ShlAssign shl_assign = num::shl;
    Shr shr, ShrAssign shr_assign = num::shr;
}

pub trait Not {
    type Output;
    fn not(self) -> Self::Output;
}
pub trait Neg {
    type Output;
    fn neg(self) -> Self::Output;
}

impl<T: Operand> Not for Of<T> {
    type Output = T::Value;
    fn not(self) -> T::Value {
        builtin::not(self.0.value())
    }
}

impl<T: Operand> Neg for Of<T> {
    type Output = T::Value;
    fn neg(self) -> T::Value {
        num::sub(num::zero(), self.0.value())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Range<T> {
    pub start: T,
    pub end: T,
}
#[derive(Clone)]
pub struct RangeFrom<T> {
    pub start: T,
}
#[derive(Clone, Copy)]
pub struct RangeTo<T> {
    pub end: T,
}
#[derive(Clone, Copy)]
pub struct RangeToInclusive<T> {
    pub end: T,
}
#[derive(Clone, Copy)]
pub struct RangeFull;
#[derive(Clone)]
pub struct RangeInclusive<T> {
    start: T,
    end: T,
    exhausted: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bound<T> {
    Included(T),
    Excluded(T),
    Unbounded,
}

impl<T> Bound<T> {
    pub fn as_ref(&self) -> Bound<&T> {
        match self {
            Bound::Included(value) => Bound::Included(value),
            Bound::Excluded(value) => Bound::Excluded(value),
            Bound::Unbounded => Bound::Unbounded,
        }
    }
}

impl<T: Clone> Bound<&T> {
    pub fn cloned(self) -> Bound<T> {
        match self {
            Bound::Included(value) => Bound::Included(value.clone()),
            Bound::Excluded(value) => Bound::Excluded(value.clone()),
            Bound::Unbounded => Bound::Unbounded,
        }
    }
}

pub trait RangeBounds<T: ?Sized> {
    fn start_bound(&self) -> Bound<&T>;
    fn end_bound(&self) -> Bound<&T>;
}

macro_rules! bounds {
    ($($ty:ty, $this:ident => $start:expr, $end:expr;)*) => {$(
        impl<T> RangeBounds<T> for $ty {
            fn start_bound(&$this) -> Bound<&T> { $start }
            fn end_bound(&$this) -> Bound<&T> { $end }
        }
    )*};
}

bounds! {
    Range<T>, self => Bound::Included(&self.start), Bound::Excluded(&self.end);
    RangeFrom<T>, self => Bound::Included(&self.start), Bound::Unbounded;
    RangeTo<T>, self => Bound::Unbounded, Bound::Excluded(&self.end);
    RangeToInclusive<T>, self => Bound::Unbounded, Bound::Included(&self.end);
    RangeFull, self => Bound::Unbounded, Bound::Unbounded;
    (Bound<T>, Bound<T>), self => self.0.as_ref(), self.1.as_ref();
    RangeInclusive<T>, self => Bound::Included(&self.start),
        if self.exhausted { Bound::Excluded(&self.end) } else { Bound::Included(&self.end) };
}

impl<T: PartialOrd> Range<T> {
    pub fn contains<U: ?Sized + PartialOrd<T>>(&self, item: &U) -> bool
    where
        T: PartialOrd<U>,
    {
        self.start <= *item && *item < self.end
    }
    pub fn is_empty(&self) -> bool {
        !(self.start < self.end)
    }
}

impl<T: Int> Iterator for Range<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        let item = self.start;
        if !builtin::lt(item, self.end) {
            return None;
        }
        self.start = builtin::add(item, one());
        Some(item)
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        if builtin::lt(self.start, self.end) {
            distance(self.start, self.end)
        } else {
            iter::exactly(0)
        }
    }
}

/// As a size hint. It may be too large for a `usize`.
fn distance<T: Int>(start: T, end: T) -> (usize, Option<usize>) {
    if builtin::size_of::<T>() <= builtin::size_of::<usize>() {
        return iter::exactly(builtin::sub(builtin::cast(end), builtin::cast(start)));
    }
    let steps: u128 = builtin::sub(builtin::cast(end), builtin::cast(start));
    if steps > usize::MAX as u128 { (usize::MAX, None) } else { iter::exactly(steps as usize) }
}

impl<T: Int> DoubleEndedIterator for Range<T> {
    fn next_back(&mut self) -> Option<T> {
        if !builtin::lt(self.start, self.end) {
            return None;
        }
        self.end = builtin::sub(self.end, one());
        Some(self.end)
    }
}

impl<T: Int> ExactSizeIterator for Range<T> {}

impl<T: Int> Iterator for RangeFrom<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        let item = self.start;
        self.start = num::add(item, one());
        Some(item)
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        (usize::MAX, None)
    }
}

impl<T> RangeInclusive<T> {
    pub fn new(start: T, end: T) -> Self {
        RangeInclusive { start, end, exhausted: false }
    }
    pub fn start(&self) -> &T {
        &self.start
    }
    pub fn end(&self) -> &T {
        &self.end
    }
    pub fn contains<U: ?Sized + PartialOrd<T>>(&self, item: &U) -> bool
    where
        T: PartialOrd<U>,
    {
        self.start <= *item && if self.exhausted { *item < self.end } else { *item <= self.end }
    }
}

impl<T: Int> RangeInclusive<T> {
    fn is_done(&self) -> bool {
        self.exhausted || builtin::lt(self.end, self.start)
    }
}

impl<T: Int> Iterator for RangeInclusive<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        if self.is_done() {
            return None;
        }
        let item = self.start;
        if builtin::lt(item, self.end) {
            self.start = builtin::add(item, one());
        } else {
            self.exhausted = true;
        }
        Some(item)
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        if self.is_done() {
            return iter::exactly(0);
        }
        let (least, most) = distance(self.start, self.end);
        (least.saturating_add(1), most.and_then(|steps| steps.checked_add(1)))
    }
}

impl<T: Int> DoubleEndedIterator for RangeInclusive<T> {
    fn next_back(&mut self) -> Option<T> {
        if self.is_done() {
            return None;
        }
        let item = self.end;
        if builtin::lt(self.start, item) {
            self.end = builtin::sub(item, one());
        } else {
            self.exhausted = true;
        }
        Some(item)
    }
}
