//! Adapters that watch for the end of their sources: `flatten`, `zip`, `chain` and `fuse`.
//! They follow std's calls as those of `adapters` do.

use super::adapters::{Hint, Map};
use super::{DoubleEndedIterator, ExactSizeIterator, IntoIterator, Iterator};
use crate::guess::guesses;
use crate::vec::Reusable;
use crate::{builtin, num};

/// An iterator of things to iterate over, and the one of those that has been started.
pub(super) struct Flat<I, U>(Fuse<I>, Option<U>);

impl<I, U> Flat<I, U> {
    pub(super) fn new(outer: I) -> Self {
        Flat(Fuse(Some(outer)), None)
    }
}

impl<I: Iterator<Item: IntoIterator<IntoIter = U>>, U: Iterator> Flat<I, U> {
    fn next(&mut self) -> Option<U::Item> {
        loop {
            if let Some(item) = fused(&mut self.1, U::next) {
                return Some(item);
            }
            self.1 = Some(IntoIterator::into_iter(self.0.next()?));
        }
    }
    fn pull(&mut self) -> Option<U::Item> {
        loop {
            if let Some(item) = fused(&mut self.1, U::__pull) {
                return Some(item);
            }
            self.1 = Some(IntoIterator::into_iter(self.0.__pull()?));
        }
    }
    fn size_hint(&self) -> Hint {
        let (lower, upper) = hint_fused(&self.1);
        let is_last = matches!(self.0.size_hint(), (0, Some(0)));
        (lower, if is_last { upper } else { None })
    }
    /// Gives `f` each inner iterator, the one that has been started first.
    fn fold<T>(self, mut total: T, mut f: impl FnMut(T, U) -> T) -> T {
        if let Some(inner) = self.1 {
            total = f(total, inner);
        }
        self.0.fold(total, |total, inner| f(total, IntoIterator::into_iter(inner)))
    }
}

pub struct FlatMap<I, U: IntoIterator, F>(
    pub(super) Flat<Map<I, F>, <U as IntoIterator>::IntoIter>,
);

pub struct Flatten<I: Iterator<Item: IntoIterator>>(
    pub(super) Flat<I, <I::Item as IntoIterator>::IntoIter>,
);

macro_rules! flat {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        impl<U: IntoIterator, $($generics)*> Iterator for $ty {
            type Item = U::Item;
            fn next(&mut self) -> Option<U::Item> { self.0.next() }
            fn __pull(&mut self) -> Option<U::Item> { self.0.pull() }
            fn size_hint(&self) -> Hint { self.0.size_hint() }
            fn fold<T, G: FnMut(T, Self::Item) -> T>(self, total: T, mut g: G) -> T {
                self.0.fold(total, move |total, inner| inner.fold(total, &mut g))
            }
            fn count(self) -> usize {
                self.0.fold(0, |total, inner| num::add(total, inner.count()))
            }
            fn last(self) -> Option<Self::Item> {
                self.0.fold(None, |last, inner| inner.last().or(last))
            }
        }
    )*};
}

flat! {
    [I: Iterator, F: FnMut(I::Item) -> U] FlatMap<I, U, F>;
    [I: Iterator<Item = U>] Flatten<I>;
}

#[derive(Clone)]
pub struct Zip<A, B>(pub(super) A, pub(super) B);

impl<A: Iterator, B: Iterator> Iterator for Zip<A, B> {
    type Item = (A::Item, B::Item);
    fn next(&mut self) -> Option<Self::Item> {
        // A proof also covers the releases that take one item too many from the first.
        if builtin::has_random_access::<Self>() && !guesses() && self.1.size_hint().0 == 0 {
            return None;
        }
        Some((self.0.next()?, self.1.next()?))
    }
    fn nth(&mut self, mut skipped: usize) -> Option<Self::Item> {
        loop {
            let item = self.next()?;
            let Some(rest) = skipped.checked_sub(1) else { return Some(item) };
            skipped = rest;
        }
    }
    fn __block(&mut self) -> Option<Reusable> {
        self.0.__block()
    }
    fn size_hint(&self) -> Hint {
        let (a, b) = (self.0.size_hint(), self.1.size_hint());
        (
            a.0.min(b.0),
            match (a.1, b.1) {
                (Some(a), Some(b)) => Some(a.min(b)),
                (a, b) => a.or(b),
            },
        )
    }
}

impl<A: ExactSizeIterator, B: ExactSizeIterator> ExactSizeIterator for Zip<A, B> {}

#[derive(Clone)]
pub struct Chain<A, B>(pub(super) Option<A>, pub(super) Option<B>);

/// Drops the source once it gives nothing.
fn fused<I, T>(source: &mut Option<I>, take: impl FnOnce(&mut I) -> Option<T>) -> Option<T> {
    let item = take(source.as_mut()?);
    if item.is_none() {
        *source = None;
    }
    item
}

fn hint_fused<I: Iterator>(source: &Option<I>) -> Hint {
    source.as_ref().map_or((0, Some(0)), I::size_hint)
}

impl<A: Iterator, B: Iterator<Item = A::Item>> Iterator for Chain<A, B> {
    type Item = A::Item;
    fn next(&mut self) -> Option<A::Item> {
        fused(&mut self.0, A::next).or_else(|| self.1.as_mut()?.next())
    }
    fn __pull(&mut self) -> Option<Self::Item> {
        fused(&mut self.0, A::__pull).or_else(|| self.1.as_mut()?.__pull())
    }
    fn size_hint(&self) -> Hint {
        let (a, b) = (hint_fused(&self.0), hint_fused(&self.1));
        (a.0.saturating_add(b.0), a.1.zip(b.1).and_then(|(a, b)| a.checked_add(b)))
    }
    fn fold<T, G: FnMut(T, Self::Item) -> T>(self, total: T, mut g: G) -> T {
        let total = match self.0 {
            Some(first) => first.fold(total, &mut g),
            None => total,
        };
        match self.1 {
            Some(second) => second.fold(total, g),
            None => total,
        }
    }
    fn count(self) -> usize {
        num::add(self.0.map_or(0, A::count), self.1.map_or(0, B::count))
    }
    fn last(self) -> Option<Self::Item> {
        let first = self.0.and_then(A::last);
        self.1.and_then(B::last).or(first)
    }
    fn find<W: FnMut(&Self::Item) -> bool>(&mut self, mut wanted: W) -> Option<Self::Item> {
        fused(&mut self.0, |first| first.find(&mut wanted))
            .or_else(|| self.1.as_mut()?.find(wanted))
    }
    fn nth(&mut self, mut skipped: usize) -> Option<Self::Item> {
        while skipped > 0 && fused(&mut self.0, A::__pull).is_some() {
            skipped -= 1;
        }
        if let Some(item) = fused(&mut self.0, A::next) {
            return Some(item);
        }
        self.1.as_mut()?.nth(skipped)
    }
}

impl<A: DoubleEndedIterator, B: DoubleEndedIterator<Item = A::Item>> DoubleEndedIterator
    for Chain<A, B>
{
    fn next_back(&mut self) -> Option<A::Item> {
        fused(&mut self.1, B::next_back).or_else(|| self.0.as_mut()?.next_back())
    }
    fn __pull_back(&mut self) -> Option<Self::Item> {
        fused(&mut self.1, B::__pull_back).or_else(|| self.0.as_mut()?.__pull_back())
    }
    fn nth_back(&mut self, mut skipped: usize) -> Option<Self::Item> {
        while let Some(item) = fused(&mut self.1, B::next_back) {
            let Some(rest) = skipped.checked_sub(1) else { return Some(item) };
            skipped = rest;
        }
        self.0.as_mut()?.nth_back(skipped)
    }
    fn rfold<T, G: FnMut(T, Self::Item) -> T>(self, total: T, mut g: G) -> T {
        let total = match self.1 {
            Some(second) => second.rfold(total, &mut g),
            None => total,
        };
        match self.0 {
            Some(first) => first.rfold(total, g),
            None => total,
        }
    }
    fn rfind<W: FnMut(&Self::Item) -> bool>(&mut self, mut wanted: W) -> Option<Self::Item> {
        fused(&mut self.1, |second| second.rfind(&mut wanted))
            .or_else(|| self.0.as_mut()?.rfind(wanted))
    }
}
#[derive(Clone)]
pub struct Fuse<I>(pub(super) Option<I>);

impl<I> Fuse<I> {
    /// std believes a `FusedIterator`, and asks it again after its end. A type parameter may be one.
    fn ask<T>(&mut self, take: impl FnOnce(&mut I) -> Option<T>) -> Option<T> {
        if builtin::is_fused::<I>() || builtin::holds_parameter::<I>() && guesses() {
            return take(self.0.as_mut()?);
        }
        fused(&mut self.0, take)
    }
}

impl<I: Iterator> Iterator for Fuse<I> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        self.ask(I::next)
    }
    fn __pull(&mut self) -> Option<Self::Item> {
        self.ask(I::__pull)
    }
    fn size_hint(&self) -> Hint {
        hint_fused(&self.0)
    }
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        self.ask(|inner| inner.nth(skipped))
    }
    fn find<W: FnMut(&Self::Item) -> bool>(&mut self, wanted: W) -> Option<Self::Item> {
        self.ask(|inner| inner.find(wanted))
    }
    fn count(self) -> usize {
        self.0.map_or(0, I::count)
    }
    fn last(self) -> Option<Self::Item> {
        self.0?.last()
    }
    fn fold<T, G: FnMut(T, Self::Item) -> T>(self, total: T, g: G) -> T {
        match self.0 {
            Some(inner) => inner.fold(total, g),
            None => total,
        }
    }
}
