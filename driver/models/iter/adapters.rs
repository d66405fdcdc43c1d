//! Iterator adapters. Each calls the same methods of what it wraps as std's does, since a user may have
//! overridden those.

use super::{DoubleEndedIterator, ExactSizeIterator, IntoIterator, Iterator};
use crate::num;

type Hint = (usize, Option<usize>);

/// An adapter that changes each item and keeps their number. `$map` may use the fields but the first.
macro_rules! one_to_one {
    ($([$($generics:tt)*] $ty:ty => $result:ty, $this:ident $item:ident => $map:expr, {$($more:tt)*})*) => {$(
        #[allow(unused_mut)]
        impl<$($generics)*> Iterator for $ty {
            type Item = $result;
            fn next(&mut $this) -> Option<$result> { let $item = $this.0.next()?; Some($map) }
            fn size_hint(&self) -> Hint { self.0.size_hint() }
            fn fold<A, G: FnMut(A, $result) -> A>(mut $this, total: A, mut g: G) -> A {
                $this.0.fold(total, |total, $item| g(total, $map))
            }
            $($more)*
        }

        #[allow(unused_mut)]
        impl<$($generics)*> DoubleEndedIterator for $ty where I: DoubleEndedIterator {
            fn next_back(&mut $this) -> Option<$result> {
                let $item = $this.0.next_back()?; Some($map)
            }
            fn rfold<A, G: FnMut(A, $result) -> A>(mut $this, total: A, mut g: G) -> A {
                $this.0.rfold(total, |total, $item| g(total, $map))
            }
        }

        impl<$($generics)*> ExactSizeIterator for $ty where I: ExactSizeIterator {
            fn len(&self) -> usize { self.0.len() }
        }
    )*};
}

#[derive(Clone)]
pub struct Map<I, F>(pub(super) I, pub(super) F);
#[derive(Clone)]
pub struct Inspect<I, F>(pub(super) I, pub(super) F);
#[derive(Clone)]
pub struct Cloned<I>(pub(super) I);
#[derive(Clone)]
pub struct Copied<I>(pub(super) I);

one_to_one! {
    [B, I: Iterator, F: FnMut(I::Item) -> B] Map<I, F> => B, self item => (self.1)(item), {}
    [I: Iterator, F: FnMut(&I::Item)] Inspect<I, F> => I::Item, self item => { (self.1)(&item); item }, {}
    ['a, T: 'a + Clone, I: Iterator<Item = &'a T>] Cloned<I> => T, self item => item.clone(), {}
    ['a, T: 'a + Copy, I: Iterator<Item = &'a T>] Copied<I> => T, self item => *item, {
        fn nth(&mut self, skipped: usize) -> Option<T> { self.0.nth(skipped).copied() }
        fn last(self) -> Option<T> { self.0.last().copied() }
        fn count(self) -> usize { self.0.count() }
    }
}

#[derive(Clone)]
pub struct Filter<I, P>(pub(super) I, pub(super) P);

impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for Filter<I, P> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        self.0.find(&mut self.1)
    }
    fn size_hint(&self) -> Hint {
        (0, self.0.size_hint().1)
    }
    fn fold<T, G: FnMut(T, Self::Item) -> T>(mut self, total: T, mut g: G) -> T {
        self.0.fold(total, |total, item| if (self.1)(&item) { g(total, item) } else { total })
    }
}

impl<I: DoubleEndedIterator, P: FnMut(&I::Item) -> bool> DoubleEndedIterator for Filter<I, P> {
    fn next_back(&mut self) -> Option<I::Item> {
        self.0.rfind(&mut self.1)
    }
    fn rfold<T, G: FnMut(T, Self::Item) -> T>(mut self, total: T, mut g: G) -> T {
        self.0.rfold(total, |total, item| if (self.1)(&item) { g(total, item) } else { total })
    }
}

#[derive(Clone)]
pub struct FilterMap<I, F>(pub(super) I, pub(super) F);

impl<B, I: Iterator, F: FnMut(I::Item) -> Option<B>> Iterator for FilterMap<I, F> {
    type Item = B;
    fn next(&mut self) -> Option<B> {
        self.0.find_map(&mut self.1)
    }
    fn size_hint(&self) -> Hint {
        (0, self.0.size_hint().1)
    }
    fn fold<T, G: FnMut(T, Self::Item) -> T>(mut self, total: T, mut g: G) -> T {
        self.0.fold(total, |total, item| match (self.1)(item) {
            Some(item) => g(total, item),
            None => total,
        })
    }
}

fn next_flat<U: IntoIterator>(
    outer: &mut impl Iterator<Item = U>,
    inner: &mut Option<U::IntoIter>,
) -> Option<U::Item> {
    loop {
        if let Some(item) = inner.as_mut().and_then(Iterator::next) {
            return Some(item);
        }
        *inner = None;
        *inner = Some(U::into_iter(outer.next()?));
    }
}

/// Gives `f` each inner iterator, the one that has been started first.
fn fold_inner<U: IntoIterator, T>(
    outer: impl Iterator<Item = U>,
    started: Option<U::IntoIter>,
    total: T,
    mut f: impl FnMut(T, U::IntoIter) -> T,
) -> T {
    let total = match started {
        Some(inner) => f(total, inner),
        None => total,
    };
    outer.fold(total, |total, inner| f(total, U::into_iter(inner)))
}

pub struct FlatMap<I, U: IntoIterator, F>(
    pub(super) Map<I, F>,
    pub(super) Option<<U as IntoIterator>::IntoIter>,
);

impl<I: Iterator, U: IntoIterator, F: FnMut(I::Item) -> U> Iterator for FlatMap<I, U, F> {
    type Item = U::Item;
    fn next(&mut self) -> Option<U::Item> {
        next_flat(&mut self.0, &mut self.1)
    }
    fn fold<T, G: FnMut(T, Self::Item) -> T>(self, total: T, mut g: G) -> T {
        fold_inner(self.0, self.1, total, |total, inner| inner.fold(total, &mut g))
    }
    fn count(self) -> usize {
        fold_inner(self.0, self.1, 0, |total, inner| num::add(total, inner.count()))
    }
    fn last(self) -> Option<Self::Item> {
        fold_inner(self.0, self.1, None, |last, inner| inner.last().or(last))
    }
}

pub struct Flatten<I: Iterator<Item: IntoIterator>>(
    pub(super) I,
    pub(super) Option<<I::Item as IntoIterator>::IntoIter>,
);

impl<U: IntoIterator, I: Iterator<Item = U>> Iterator for Flatten<I> {
    type Item = U::Item;
    fn next(&mut self) -> Option<U::Item> {
        next_flat(&mut self.0, &mut self.1)
    }
    fn fold<T, G: FnMut(T, Self::Item) -> T>(self, total: T, mut g: G) -> T {
        fold_inner(self.0, self.1, total, |total, inner| inner.fold(total, &mut g))
    }
    fn count(self) -> usize {
        fold_inner(self.0, self.1, 0, |total, inner| num::add(total, inner.count()))
    }
    fn last(self) -> Option<Self::Item> {
        fold_inner(self.0, self.1, None, |last, inner| inner.last().or(last))
    }
}

#[derive(Clone)]
pub struct Enumerate<I>(pub(super) I, pub(super) usize);

impl<I: Iterator> Iterator for Enumerate<I> {
    type Item = (usize, I::Item);
    fn next(&mut self) -> Option<Self::Item> {
        let item = self.0.next()?;
        let index = self.1;
        self.1 = num::add(index, 1);
        Some((index, item))
    }
    fn size_hint(&self) -> Hint {
        self.0.size_hint()
    }
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        let item = self.0.nth(skipped)?;
        let index = num::add(self.1, skipped);
        self.1 = num::add(index, 1);
        Some((index, item))
    }
    fn count(self) -> usize {
        self.0.count()
    }
    fn fold<T, G: FnMut(T, Self::Item) -> T>(mut self, total: T, mut g: G) -> T {
        self.0.fold(total, |total, item| {
            let total = g(total, (self.1, item));
            self.1 = num::add(self.1, 1);
            total
        })
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for Enumerate<I> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let item = self.0.next_back()?;
        Some((num::add(self.1, self.0.len()), item))
    }
    fn nth_back(&mut self, skipped: usize) -> Option<Self::Item> {
        let item = self.0.nth_back(skipped)?;
        Some((num::add(self.1, self.0.len()), item))
    }
    fn rfold<T, G: FnMut(T, Self::Item) -> T>(self, total: T, mut g: G) -> T {
        let mut index = num::add(self.1, self.0.len());
        self.0.rfold(total, |total, item| {
            index = num::sub(index, 1);
            g(total, (index, item))
        })
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Enumerate<I> {}

#[derive(Clone)]
pub struct Rev<I>(pub(super) I);

impl<I: DoubleEndedIterator> Iterator for Rev<I> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        self.0.next_back()
    }
    fn size_hint(&self) -> Hint {
        self.0.size_hint()
    }
    fn nth(&mut self, skipped: usize) -> Option<I::Item> {
        self.0.nth_back(skipped)
    }
    fn fold<T, G: FnMut(T, Self::Item) -> T>(self, total: T, mut g: G) -> T {
        self.0.rfold(total, &mut g)
    }
    fn find<W: FnMut(&Self::Item) -> bool>(&mut self, mut wanted: W) -> Option<Self::Item> {
        self.0.rfind(&mut wanted)
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Rev<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        self.0.next()
    }
    fn nth_back(&mut self, skipped: usize) -> Option<Self::Item> {
        self.0.nth(skipped)
    }
    fn rfold<T, G: FnMut(T, Self::Item) -> T>(self, total: T, mut g: G) -> T {
        self.0.fold(total, &mut g)
    }
    fn rfind<W: FnMut(&Self::Item) -> bool>(&mut self, mut wanted: W) -> Option<Self::Item> {
        self.0.find(&mut wanted)
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> ExactSizeIterator for Rev<I> {}

#[derive(Clone)]
pub struct Zip<A, B>(pub(super) A, pub(super) B);

impl<A: Iterator, B: Iterator> Iterator for Zip<A, B> {
    type Item = (A::Item, B::Item);
    fn next(&mut self) -> Option<Self::Item> {
        Some((self.0.next()?, self.1.next()?))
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
        while let Some(item) = fused(&mut self.0, A::next) {
            let Some(rest) = skipped.checked_sub(1) else { return Some(item) };
            skipped = rest;
        }
        self.1.as_mut()?.nth(skipped)
    }
}

impl<A: DoubleEndedIterator, B: DoubleEndedIterator<Item = A::Item>> DoubleEndedIterator
    for Chain<A, B>
{
    fn next_back(&mut self) -> Option<A::Item> {
        let item = self.1.as_mut().and_then(B::next_back);
        if item.is_none() {
            self.1 = None;
        }
        item.or_else(|| self.0.as_mut()?.next_back())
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

impl<I: Iterator> Iterator for Fuse<I> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        fused(&mut self.0, I::next)
    }
    fn size_hint(&self) -> Hint {
        hint_fused(&self.0)
    }
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        fused(&mut self.0, |inner| inner.nth(skipped))
    }
    fn find<W: FnMut(&Self::Item) -> bool>(&mut self, mut wanted: W) -> Option<Self::Item> {
        fused(&mut self.0, |inner| inner.find(&mut wanted))
    }
    fn count(self) -> usize {
        self.0.map_or(0, I::count)
    }
    fn last(self) -> Option<Self::Item> {
        self.0?.last()
    }
    fn fold<T, G: FnMut(T, Self::Item) -> T>(self, total: T, mut g: G) -> T {
        match self.0 {
            Some(inner) => inner.fold(total, &mut g),
            None => total,
        }
    }
}

#[derive(Clone)]
pub struct Take<I>(pub(super) I, pub(super) usize);

impl<I: Iterator> Iterator for Take<I> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        self.1 = self.1.checked_sub(1)?;
        self.0.next()
    }
    fn size_hint(&self) -> Hint {
        let (lower, upper) = self.0.size_hint();
        (lower.min(self.1), Some(upper.map_or(self.1, |upper| upper.min(self.1))))
    }
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        if self.1 > skipped {
            self.1 -= skipped + 1;
            return self.0.nth(skipped);
        }
        if let Some(last) = self.1.checked_sub(1) {
            self.0.nth(last);
            self.1 = 0;
        }
        None
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Take<I> {}

#[derive(Clone)]
pub struct Skip<I>(pub(super) I, pub(super) usize);

impl<I: Iterator> Skip<I> {
    /// What is left after the items to skip, if there were so many.
    fn rest(mut self) -> Option<I> {
        if let Some(last) = self.1.checked_sub(1) {
            self.0.nth(last)?;
        }
        Some(self.0)
    }
}

impl<I: Iterator> Iterator for Skip<I> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        match core::mem::take(&mut self.1) {
            0 => self.0.next(),
            skipped => self.0.nth(skipped),
        }
    }
    fn size_hint(&self) -> Hint {
        let (lower, upper) = self.0.size_hint();
        (lower.saturating_sub(self.1), upper.map(|upper| upper.saturating_sub(self.1)))
    }
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        let first = core::mem::take(&mut self.1);
        if first.checked_add(skipped).is_none() {
            self.0.nth(first - 1)?;
            return self.0.nth(skipped);
        }
        self.0.nth(first + skipped)
    }
    fn count(self) -> usize {
        self.rest().map_or(0, I::count)
    }
    fn last(self) -> Option<Self::Item> {
        self.rest()?.last()
    }
    fn fold<T, G: FnMut(T, Self::Item) -> T>(self, total: T, mut g: G) -> T {
        match self.rest() {
            Some(rest) => rest.fold(total, &mut g),
            None => total,
        }
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Skip<I> {}

#[derive(Clone)]
pub struct StepBy<I> {
    pub(super) inner: I,
    pub(super) gap: usize,
    pub(super) skipped: usize,
}

impl<I: Iterator> Iterator for StepBy<I> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        self.inner.nth(core::mem::replace(&mut self.skipped, self.gap))
    }
    fn size_hint(&self) -> Hint {
        let steps = |length: usize| length.saturating_sub(self.skipped).div_ceil(self.gap + 1);
        let (lower, upper) = self.inner.size_hint();
        (steps(lower), upper.map(steps))
    }
}

/// The flag says that the predicate has failed.
#[derive(Clone)]
pub struct TakeWhile<I, P>(pub(super) I, pub(super) P, pub(super) bool);

impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for TakeWhile<I, P> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        if self.2 {
            return None;
        }
        let item = self.0.next()?;
        self.2 = !(self.1)(&item);
        if self.2 { None } else { Some(item) }
    }
    fn size_hint(&self) -> Hint {
        (0, if self.2 { Some(0) } else { self.0.size_hint().1 })
    }
}

/// The flag says that the predicate has failed.
#[derive(Clone)]
pub struct SkipWhile<I, P>(pub(super) I, pub(super) P, pub(super) bool);

impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for SkipWhile<I, P> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        self.0.find(|item| {
            self.2 = self.2 || !(self.1)(item);
            self.2
        })
    }
    fn size_hint(&self) -> Hint {
        (0, self.0.size_hint().1)
    }
    fn fold<T, G: FnMut(T, Self::Item) -> T>(mut self, total: T, mut g: G) -> T {
        if self.2 {
            return self.0.fold(total, g);
        }
        let Some(first) = self.next() else { return total };
        self.0.fold(g(total, first), g)
    }
}

pub struct Peekable<I: Iterator>(pub(super) I, pub(super) Option<Option<I::Item>>);

impl<I: Iterator> Peekable<I> {
    pub fn peek(&mut self) -> Option<&I::Item> {
        self.1.get_or_insert_with(|| self.0.next()).as_ref()
    }
}

impl<I: Iterator> Iterator for Peekable<I> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        self.1.take().unwrap_or_else(|| self.0.next())
    }
    fn size_hint(&self) -> Hint {
        let peeked = match self.1 {
            Some(None) => return (0, Some(0)),
            Some(Some(_)) => 1,
            None => 0,
        };
        let (lower, upper) = self.0.size_hint();
        (lower.saturating_add(peeked), upper.and_then(|upper| upper.checked_add(peeked)))
    }
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        match (self.1.take(), skipped) {
            (Some(None), _) => None,
            (Some(item), 0) => item,
            (Some(_), _) => self.0.nth(skipped - 1),
            (None, _) => self.0.nth(skipped),
        }
    }
    fn count(self) -> usize {
        match self.1 {
            Some(None) => 0,
            Some(Some(_)) => num::add(1, self.0.count()),
            None => self.0.count(),
        }
    }
    fn last(self) -> Option<Self::Item> {
        match self.1 {
            Some(None) => None,
            peeked => self.0.last().or(peeked.flatten()),
        }
    }
    fn fold<T, G: FnMut(T, Self::Item) -> T>(self, total: T, mut g: G) -> T {
        match self.1 {
            Some(None) => total,
            Some(Some(first)) => self.0.fold(g(total, first), g),
            None => self.0.fold(total, g),
        }
    }
}
