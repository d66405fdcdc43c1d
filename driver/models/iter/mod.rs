//! The iterator traits and their provided methods.

mod adapters;
mod combining;
mod limiting;
mod sources;

use core::cmp::Ordering;
use core::ops::ControlFlow;

pub use self::adapters::*;
pub use self::combining::*;
pub use self::limiting::*;
pub use self::sources::*;
use crate::builtin;
use crate::marker::Number;
use crate::num;
use crate::ops::{Operand, Try};

crate::declare_of!();

pub fn exactly(length: usize) -> (usize, Option<usize>) {
    (length, Some(length))
}

pub trait Iterator {
    type Item;

    fn next(&mut self) -> Option<Self::Item>;
    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, None)
    }
    /// The next item, as std's methods that may stop early get it. Those go through `try_fold`, in
    /// which some adapters make other calls than in `next`. No impl outside the models can override a
    /// method whose name starts like this.
    fn __pull(&mut self) -> Option<Self::Item> {
        self.next()
    }
    /// The block of the vector that the items come from, if std would collect them into it.
    fn __block(&mut self) -> Option<crate::vec::Reusable> {
        None
    }
    /// The items that are left, if they lie in a row and are simply moved or copied out.
    fn __span(&mut self) -> Option<&mut crate::slice::Span<Self::Item>> {
        None
    }
    fn by_ref(&mut self) -> &mut Self
    where
        Self: Sized,
    {
        self
    }
    fn nth(&mut self, mut skipped: usize) -> Option<Self::Item> {
        while skipped > 0 {
            self.__pull()?;
            skipped -= 1;
        }
        self.next()
    }
    fn fold<B, F: FnMut(B, Self::Item) -> B>(mut self, first: B, mut f: F) -> B
    where
        Self: Sized,
    {
        // As a local, the total is dropped before the closure.
        let mut total = first;
        while let Some(item) = self.__pull() {
            total = f(total, item);
        }
        total
    }
    fn try_fold<B, F: FnMut(B, Self::Item) -> R, R: Try<Output = B>>(
        &mut self,
        first: B,
        mut f: F,
    ) -> R
    where
        Self: Sized,
    {
        let mut total = first;
        while let Some(item) = Self::__pull(self) {
            match f(total, item).branch() {
                ControlFlow::Continue(next) => total = next,
                ControlFlow::Break(residual) => return R::from_residual(residual),
            }
        }
        R::from_output(total)
    }
    fn for_each<F: FnMut(Self::Item)>(self, mut f: F)
    where
        Self: Sized,
    {
        self.fold((), move |(), item| f(item))
    }
    fn try_for_each<F: FnMut(Self::Item) -> R, R: Try<Output = ()>>(&mut self, mut f: F) -> R
    where
        Self: Sized,
    {
        self.try_fold((), move |(), item| f(item))
    }
    fn reduce<F: FnMut(Self::Item, Self::Item) -> Self::Item>(mut self, f: F) -> Option<Self::Item>
    where
        Self: Sized,
    {
        let first = self.next()?;
        Some(self.fold(first, f))
    }
    fn count(self) -> usize
    where
        Self: Sized,
    {
        self.fold(0, |count, _| num::add(count, 1))
    }
    fn last(self) -> Option<Self::Item>
    where
        Self: Sized,
    {
        self.fold(None, |_, item| Some(item))
    }
    fn all<F: FnMut(Self::Item) -> bool>(&mut self, mut f: F) -> bool
    where
        Self: Sized,
    {
        while let Some(item) = Self::__pull(self) {
            if !f(item) {
                return false;
            }
        }
        true
    }
    fn any<F: FnMut(Self::Item) -> bool>(&mut self, mut f: F) -> bool
    where
        Self: Sized,
    {
        while let Some(item) = Self::__pull(self) {
            if f(item) {
                return true;
            }
        }
        false
    }
    fn find<P: FnMut(&Self::Item) -> bool>(&mut self, mut wanted: P) -> Option<Self::Item>
    where
        Self: Sized,
    {
        loop {
            let item = Self::__pull(self)?;
            if wanted(&item) {
                return Some(item);
            }
        }
    }
    fn find_map<B, F: FnMut(Self::Item) -> Option<B>>(&mut self, mut f: F) -> Option<B>
    where
        Self: Sized,
    {
        loop {
            if let Some(found) = f(Self::__pull(self)?) {
                return Some(found);
            }
        }
    }
    fn position<P: FnMut(Self::Item) -> bool>(&mut self, mut wanted: P) -> Option<usize>
    where
        Self: Sized,
    {
        let mut index = 0;
        while !wanted(Self::__pull(self)?) {
            index = num::add(index, 1);
        }
        Some(index)
    }
    fn max(self) -> Option<Self::Item>
    where
        Self: Sized,
        Self::Item: Ord,
    {
        self.max_by(Ord::cmp)
    }
    fn min(self) -> Option<Self::Item>
    where
        Self: Sized,
        Self::Item: Ord,
    {
        self.min_by(Ord::cmp)
    }
    fn max_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(
        self,
        mut compare: F,
    ) -> Option<Self::Item>
    where
        Self: Sized,
    {
        self.reduce(move |a, b| if compare(&a, &b).is_gt() { a } else { b })
    }
    fn min_by<F: FnMut(&Self::Item, &Self::Item) -> Ordering>(
        self,
        mut compare: F,
    ) -> Option<Self::Item>
    where
        Self: Sized,
    {
        self.reduce(move |a, b| if compare(&a, &b).is_gt() { b } else { a })
    }
    fn max_by_key<B: Ord, F: FnMut(&Self::Item) -> B>(self, mut key: F) -> Option<Self::Item>
    where
        Self: Sized,
    {
        let keyed = self.map(move |item| (key(&item), item));
        let best = keyed.max_by(|a, b| B::cmp(&a.0, &b.0))?.1;
        Some(best)
    }
    fn min_by_key<B: Ord, F: FnMut(&Self::Item) -> B>(self, mut key: F) -> Option<Self::Item>
    where
        Self: Sized,
    {
        let keyed = self.map(move |item| (key(&item), item));
        let best = keyed.min_by(|a, b| B::cmp(&a.0, &b.0))?.1;
        Some(best)
    }
    fn collect<B: FromIterator<Self::Item>>(self) -> B
    where
        Self: Sized,
    {
        B::from_iter(self)
    }
    fn partition<B: Default + Extend<Self::Item>, F: FnMut(&Self::Item) -> bool>(
        self,
        mut is_left: F,
    ) -> (B, B)
    where
        Self: Sized,
    {
        let (mut left, mut right) = (B::default(), B::default());
        let sides = (&mut left, &mut right);
        self.fold((), move |(), item| {
            if is_left(&item) { sides.0.extend(once(item)) } else { sides.1.extend(once(item)) }
        });
        (left, right)
    }
    fn sum<S: Sum<Self::Item>>(self) -> S
    where
        Self: Sized,
    {
        S::sum(self)
    }
    fn product<P: Product<Self::Item>>(self) -> P
    where
        Self: Sized,
    {
        P::product(self)
    }

    fn eq<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialEq<I::Item>,
    {
        let other = other.into_iter();
        // A proof also covers the releases that compare the items whatever their numbers.
        if builtin::has_trusted_length::<Self>()
            && builtin::has_trusted_length::<I::IntoIter>()
            && !crate::guess::guesses()
            && self.size_hint().1 != other.size_hint().1
        {
            return false;
        }
        let order = compare(self, other, |a, b| (a == b).then_some(Ordering::Equal));
        matches!(order, Some(Ordering::Equal))
    }
    fn ne<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialEq<I::Item>,
    {
        !self.eq(other)
    }
    fn partial_cmp<I: IntoIterator>(self, other: I) -> Option<Ordering>
    where
        Self: Sized,
        Self::Item: PartialOrd<I::Item>,
    {
        compare(self, other.into_iter(), |a, b| PartialOrd::partial_cmp(&a, &b))
    }
    fn cmp<I: IntoIterator<Item = Self::Item>>(self, other: I) -> Ordering
    where
        Self: Sized,
        Self::Item: Ord,
    {
        compare(self, other.into_iter(), |a, b| Some(Ord::cmp(&a, &b))).unwrap()
    }
    fn lt<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialOrd<I::Item>,
    {
        self.partial_cmp(other).is_some_and(Ordering::is_lt)
    }
    fn le<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialOrd<I::Item>,
    {
        self.partial_cmp(other).is_some_and(Ordering::is_le)
    }
    fn gt<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialOrd<I::Item>,
    {
        self.partial_cmp(other).is_some_and(Ordering::is_gt)
    }
    fn ge<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialOrd<I::Item>,
    {
        self.partial_cmp(other).is_some_and(Ordering::is_ge)
    }

    fn map<B, F: FnMut(Self::Item) -> B>(self, f: F) -> Map<Self, F>
    where
        Self: Sized,
    {
        Map(self, f)
    }
    fn inspect<F: FnMut(&Self::Item)>(self, f: F) -> Inspect<Self, F>
    where
        Self: Sized,
    {
        Inspect(self, f)
    }
    fn filter<P: FnMut(&Self::Item) -> bool>(self, keep: P) -> Filter<Self, P>
    where
        Self: Sized,
    {
        Filter(self, keep)
    }
    fn filter_map<B, F: FnMut(Self::Item) -> Option<B>>(self, f: F) -> FilterMap<Self, F>
    where
        Self: Sized,
    {
        FilterMap(self, f)
    }
    fn flat_map<U: IntoIterator, F: FnMut(Self::Item) -> U>(self, f: F) -> FlatMap<Self, U, F>
    where
        Self: Sized,
    {
        FlatMap(Flat::new(Map(self, f)))
    }
    fn flatten(self) -> Flatten<Self>
    where
        Self: Sized,
        Self::Item: IntoIterator,
    {
        Flatten(Flat::new(self))
    }
    fn enumerate(self) -> Enumerate<Self>
    where
        Self: Sized,
    {
        Enumerate(self, 0)
    }
    fn rev(self) -> Rev<Self>
    where
        Self: Sized,
    {
        Rev(self)
    }
    fn cloned<T>(self) -> Cloned<Self>
    where
        Self: Sized,
    {
        Cloned(self)
    }
    fn copied<T>(self) -> Copied<Self>
    where
        Self: Sized,
    {
        Copied(self)
    }
    fn zip<U: IntoIterator>(self, other: U) -> Zip<Self, U::IntoIter>
    where
        Self: Sized,
    {
        Zip(self, other.into_iter())
    }
    fn chain<U: IntoIterator>(self, other: U) -> Chain<Self, U::IntoIter>
    where
        Self: Sized,
    {
        Chain(Some(self), Some(other.into_iter()))
    }
    fn take(self, count: usize) -> Take<Self>
    where
        Self: Sized,
    {
        Take(self, count)
    }
    fn skip(self, count: usize) -> Skip<Self>
    where
        Self: Sized,
    {
        Skip(self, count)
    }
    fn step_by(self, step: usize) -> StepBy<Self>
    where
        Self: Sized,
    {
        if step == 0 {
            builtin::panic()
        }
        StepBy { inner: self, gap: step - 1, has_started: false }
    }
    fn take_while<P: FnMut(&Self::Item) -> bool>(self, keep: P) -> TakeWhile<Self, P>
    where
        Self: Sized,
    {
        TakeWhile(self, keep, false)
    }
    fn skip_while<P: FnMut(&Self::Item) -> bool>(self, skip: P) -> SkipWhile<Self, P>
    where
        Self: Sized,
    {
        SkipWhile(self, skip, false)
    }
    fn peekable(self) -> Peekable<Self>
    where
        Self: Sized,
    {
        Peekable(self, None)
    }
    fn fuse(self) -> Fuse<Self>
    where
        Self: Sized,
    {
        Fuse(Some(self))
    }
}

fn compare<A: Iterator, B: Iterator>(
    mut left: A,
    mut right: B,
    mut order: impl FnMut(A::Item, B::Item) -> Option<Ordering>,
) -> Option<Ordering> {
    while let Some(a) = left.__pull() {
        let Some(b) = right.next() else { return Some(Ordering::Greater) };
        match order(a, b) {
            Some(Ordering::Equal) => {}
            unequal => return unequal,
        }
    }
    Some(if right.next().is_some() { Ordering::Less } else { Ordering::Equal })
}

pub trait DoubleEndedIterator: Iterator {
    fn next_back(&mut self) -> Option<Self::Item>;
    fn __pull_back(&mut self) -> Option<Self::Item> {
        self.next_back()
    }
    fn nth_back(&mut self, mut skipped: usize) -> Option<Self::Item> {
        while skipped > 0 {
            self.next_back()?;
            skipped -= 1;
        }
        self.next_back()
    }
    fn rfold<B, F: FnMut(B, Self::Item) -> B>(mut self, first: B, mut f: F) -> B
    where
        Self: Sized,
    {
        let mut total = first;
        while let Some(item) = self.__pull_back() {
            total = f(total, item);
        }
        total
    }
    fn rfind<P: FnMut(&Self::Item) -> bool>(&mut self, mut wanted: P) -> Option<Self::Item>
    where
        Self: Sized,
    {
        loop {
            let item = Self::__pull_back(self)?;
            if wanted(&item) {
                return Some(item);
            }
        }
    }
}

pub trait ExactSizeIterator: Iterator {
    fn len(&self) -> usize {
        let (lower, upper) = self.size_hint();
        if upper != Some(lower) {
            builtin::panic()
        }
        lower
    }
}

pub trait FusedIterator: Iterator {}

/// The iterators whose size hints std relies on, so that it makes room for all their items at once.
pub trait TrustedLen {}

/// The iterators that std can index, so that it asks them for no item that it will not use.
pub trait RandomAccess {}

macro_rules! mark {
    ($class:ident: $([$($generics:tt)*] $ty:ty;)*) => {$(impl<$($generics)*> $class for $ty {})*};
}

mark! { TrustedLen:
    [T] core::ops::Range<T>;
    [T] core::ops::RangeFrom<T>;
    [T] core::ops::RangeInclusive<T>;
    [T] core::option::Iter<'_, T>;
    [T] core::option::IterMut<'_, T>;
    [T] core::option::IntoIter<T>;
    [T] core::slice::Iter<'_, T>;
    [T] core::slice::IterMut<'_, T>;
    [T] core::slice::Chunks<'_, T>;
    [T] core::slice::ChunksExact<'_, T>;
    [T, const N: usize] core::array::IntoIter<T, N>;
    [T] real::vec::IntoIter<T>;
    [T] real::vec::Drain<'_, T>;
    [T] crate::collections::vec_deque::Iter<'_, T>;
    [T] crate::collections::vec_deque::IterMut<'_, T>;
    [T] crate::collections::vec_deque::IntoIter<T>;
    [] core::str::Bytes<'_>;
    [T] Empty<T>;
    [T] Once<T>;
    [T] Repeat<T>;
    [T] RepeatN<T>;
    [F] RepeatWith<F>;
    [I: ?Sized + TrustedLen] &mut I;
    [I: TrustedLen] Take<I>;
    [I: RandomAccess] Skip<I>;
    [I: RandomAccess] StepBy<I>;
    [I: TrustedLen, F] Map<I, F>;
    [I: TrustedLen] Cloned<I>;
    [I: TrustedLen] Copied<I>;
    [I: TrustedLen] Enumerate<I>;
    [I: TrustedLen] Fuse<I>;
    [I: TrustedLen] Rev<I>;
    [I: TrustedLen + Iterator] Peekable<I>;
    [A: TrustedLen, B: TrustedLen] Chain<A, B>;
    [A: TrustedLen, B: TrustedLen] Zip<A, B>;
}

mark! { RandomAccess:
    [T] core::ops::Range<T>;
    [T] core::slice::Iter<'_, T>;
    [T] core::slice::IterMut<'_, T>;
    [T] core::slice::Chunks<'_, T>;
    [T] core::slice::ChunksExact<'_, T>;
    [] core::str::Bytes<'_>;
    [I: RandomAccess] Skip<I>;
    [I: RandomAccess, F] Map<I, F>;
    [I: RandomAccess] Cloned<I>;
    [I: RandomAccess] Copied<I>;
    [I: RandomAccess] Enumerate<I>;
    [I: RandomAccess] Fuse<I>;
    [A: RandomAccess, B: RandomAccess] Zip<A, B>;
}

pub trait IntoIterator {
    type Item;
    type IntoIter: Iterator<Item = Self::Item>;
    fn into_iter(self) -> Self::IntoIter;
}
pub trait FromIterator<A>: Sized {
    fn from_iter<T: IntoIterator<Item = A>>(items: T) -> Self;
}
pub trait Extend<A> {
    fn extend<T: IntoIterator<Item = A>>(&mut self, items: T);
}
pub trait Sum<A = Self>: Sized {
    fn sum<I: Iterator<Item = A>>(items: I) -> Self;
}
pub trait Product<A = Self>: Sized {
    fn product<I: Iterator<Item = A>>(items: I) -> Self;
}

impl<I: Iterator> IntoIterator for I {
    type Item = I::Item;
    type IntoIter = I;
    fn into_iter(self) -> I {
        self
    }
}

impl<I: ?Sized + Iterator> Iterator for &mut I {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        I::next(self)
    }
    fn __pull(&mut self) -> Option<I::Item> {
        I::__pull(self)
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        I::size_hint(self)
    }
    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        I::nth(self, skipped)
    }
}

impl<I: ?Sized + DoubleEndedIterator> DoubleEndedIterator for &mut I {
    fn next_back(&mut self) -> Option<I::Item> {
        I::next_back(self)
    }
    fn __pull_back(&mut self) -> Option<I::Item> {
        I::__pull_back(self)
    }
    fn nth_back(&mut self, skipped: usize) -> Option<I::Item> {
        I::nth_back(self, skipped)
    }
}

impl<I: ?Sized + ExactSizeIterator> ExactSizeIterator for &mut I {
    fn len(&self) -> usize {
        I::len(self)
    }
}

impl<T: Number, A: Operand<Value = T>> Sum<A> for Of<T> {
    fn sum<I: Iterator<Item = A>>(items: I) -> Self {
        Of(items.fold(num::zero(), |sum, item| num::add(sum, item.value())))
    }
}

impl<T: Number, A: Operand<Value = T>> Product<A> for Of<T> {
    fn product<I: Iterator<Item = A>>(items: I) -> Self {
        Of(items.fold(num::one(), |product, item| num::mul(product, item.value())))
    }
}

/// Ends at an error, and leaves that in its second field.
struct Successes<'a, I, E>(I, &'a mut Option<E>);

impl<A, E, I: Iterator<Item = Result<A, E>>> Iterator for Successes<'_, I, E> {
    type Item = A;
    fn next(&mut self) -> Option<A> {
        self.0.__pull()?.map_err(|error| *self.1 = Some(error)).ok()
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, if self.1.is_some() { Some(0) } else { self.0.size_hint().1 })
    }
    fn __block(&mut self) -> Option<crate::vec::Reusable> {
        self.0.__block()
    }
}

impl<A, E, V: FromIterator<A>> FromIterator<Result<A, E>> for Result<V, E> {
    fn from_iter<I: IntoIterator<Item = Result<A, E>>>(items: I) -> Self {
        let mut failure = None;
        let collected = V::from_iter(Successes(items.into_iter(), &mut failure));
        match failure {
            Some(error) => Err(error),
            None => Ok(collected),
        }
    }
}

impl<A, V: FromIterator<A>> FromIterator<Option<A>> for Option<V> {
    fn from_iter<I: IntoIterator<Item = Option<A>>>(items: I) -> Self {
        items.into_iter().map(|item| item.ok_or(())).collect::<Result<V, ()>>().ok()
    }
}
