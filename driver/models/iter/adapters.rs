//! Iterator adapters. Each calls the same methods of what it wraps as std's does, since a user may have
//! overridden those. A closure for `fold` owns what it uses, and drops it in the order of first use.

use super::{DoubleEndedIterator, ExactSizeIterator, IntoIterator, Iterator};
use crate::guess::guesses;
use crate::vec::Reusable;
use crate::{builtin, num};

type Hint = (usize, Option<usize>);

/// An adapter that changes each item and keeps their number. `$map` may use the fields but the first,
/// and `$step` is what a fold does with an item.
macro_rules! one_to_one {
    ($(
        [$($generics:tt)*] $ty:ty => $result:ty, $this:ident $item:ident => $map:expr,
        $g:ident $total:ident => $step:expr, {$($more:tt)*}
    )*) => {$(
        #[allow(unused_mut)]
        impl<$($generics)*> Iterator for $ty {
            type Item = $result;
            fn next(&mut $this) -> Option<$result> { let $item = $this.0.next()?; Some($map) }
            fn __pull(&mut $this) -> Option<$result> { let $item = $this.0.__pull()?; Some($map) }
            fn __block(&mut self) -> Option<Reusable> { self.0.__block() }
            fn size_hint(&self) -> Hint { self.0.size_hint() }
            fn fold<A, G: FnMut(A, $result) -> A>(mut $this, total: A, mut $g: G) -> A {
                $this.0.fold(total, move |$total, $item| $step)
            }
            $($more)*
        }

        #[allow(unused_mut)]
        impl<$($generics)*> DoubleEndedIterator for $ty where I: DoubleEndedIterator {
            fn next_back(&mut $this) -> Option<$result> {
                let $item = $this.0.next_back()?; Some($map)
            }
            fn __pull_back(&mut $this) -> Option<$result> {
                let $item = $this.0.__pull_back()?; Some($map)
            }
            fn rfold<A, G: FnMut(A, $result) -> A>(mut $this, total: A, mut $g: G) -> A {
                $this.0.rfold(total, move |$total, $item| $step)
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
    [B, I: Iterator, F: FnMut(I::Item) -> B] Map<I, F> => B, self item => (self.1)(item),
        g total => g(total, (self.1)(item)), {}
    [I: Iterator, F: FnMut(&I::Item)] Inspect<I, F> => I::Item, self item => { (self.1)(&item); item },
        g total => { (self.1)(&item); g(total, item) }, {}
    ['a, T: 'a + Clone, I: Iterator<Item = &'a T>] Cloned<I> => T, self item => item.clone(),
        g total => g(total, item.clone()), {}
    ['a, T: 'a + Copy, I: Iterator<Item = &'a T>] Copied<I> => T, self item => *item,
        g total => g(total, *item), {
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
    fn __pull(&mut self) -> Option<Self::Item> {
        loop {
            let item = self.0.__pull()?;
            if (self.1)(&item) {
                return Some(item);
            }
        }
    }
    fn __block(&mut self) -> Option<Reusable> {
        self.0.__block()
    }
    fn count(mut self) -> usize {
        self.0.size_hint();
        self.0.fold(0, move |count, item| num::add(count, (self.1)(&item) as usize))
    }
    fn size_hint(&self) -> Hint {
        (0, self.0.size_hint().1)
    }
    fn fold<T, G: FnMut(T, Self::Item) -> T>(mut self, total: T, mut g: G) -> T {
        self.0.fold(total, move |total, item| if (self.1)(&item) { g(total, item) } else { total })
    }
}

impl<I: DoubleEndedIterator, P: FnMut(&I::Item) -> bool> DoubleEndedIterator for Filter<I, P> {
    fn next_back(&mut self) -> Option<I::Item> {
        self.0.rfind(&mut self.1)
    }
    fn __pull_back(&mut self) -> Option<Self::Item> {
        loop {
            let item = self.0.__pull_back()?;
            if (self.1)(&item) {
                return Some(item);
            }
        }
    }
    fn rfold<T, G: FnMut(T, Self::Item) -> T>(mut self, total: T, mut g: G) -> T {
        self.0.rfold(total, move |total, item| if (self.1)(&item) { g(total, item) } else { total })
    }
}

#[derive(Clone)]
pub struct FilterMap<I, F>(pub(super) I, pub(super) F);

impl<B, I: Iterator, F: FnMut(I::Item) -> Option<B>> Iterator for FilterMap<I, F> {
    type Item = B;
    fn next(&mut self) -> Option<B> {
        self.0.find_map(&mut self.1)
    }
    fn __pull(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(item) = (self.1)(self.0.__pull()?) {
                return Some(item);
            }
        }
    }
    fn __block(&mut self) -> Option<Reusable> {
        self.0.__block()
    }
    fn size_hint(&self) -> Hint {
        (0, self.0.size_hint().1)
    }
    fn fold<T, G: FnMut(T, Self::Item) -> T>(mut self, total: T, mut g: G) -> T {
        self.0.fold(total, move |total, item| match (self.1)(item) {
            Some(item) => g(total, item),
            None => total,
        })
    }
}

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
    fn __pull(&mut self) -> Option<Self::Item> {
        let item = self.0.__pull()?;
        let index = self.1;
        self.1 = num::add(index, 1);
        Some((index, item))
    }
    fn __block(&mut self) -> Option<Reusable> {
        self.0.__block()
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
        self.0.fold(total, move |total, item| {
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
        self.0.rfold(total, move |total, item| {
            index = num::sub(index, 1);
            g(total, (index, item))
        })
    }
    fn rfind<W: FnMut(&Self::Item) -> bool>(&mut self, mut wanted: W) -> Option<Self::Item> {
        let mut index = num::add(self.1, self.0.len());
        loop {
            let item = self.0.__pull_back()?;
            index = num::sub(index, 1);
            let item = (index, item);
            if wanted(&item) {
                return Some(item);
            }
        }
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Enumerate<I> {
    fn len(&self) -> usize {
        self.0.len()
    }
}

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
    fn fold<T, G: FnMut(T, Self::Item) -> T>(self, total: T, g: G) -> T {
        self.0.rfold(total, g)
    }
    fn find<W: FnMut(&Self::Item) -> bool>(&mut self, wanted: W) -> Option<Self::Item> {
        self.0.rfind(wanted)
    }
    fn __pull(&mut self) -> Option<Self::Item> {
        self.0.__pull_back()
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Rev<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        self.0.next()
    }
    fn nth_back(&mut self, skipped: usize) -> Option<Self::Item> {
        self.0.nth(skipped)
    }
    fn rfold<T, G: FnMut(T, Self::Item) -> T>(self, total: T, g: G) -> T {
        self.0.fold(total, g)
    }
    fn rfind<W: FnMut(&Self::Item) -> bool>(&mut self, wanted: W) -> Option<Self::Item> {
        self.0.find(wanted)
    }
    fn __pull_back(&mut self) -> Option<Self::Item> {
        self.0.__pull()
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> ExactSizeIterator for Rev<I> {
    fn len(&self) -> usize {
        self.0.len()
    }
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

#[derive(Clone)]
pub struct Take<I>(pub(super) I, pub(super) usize);

impl<I: Iterator> Iterator for Take<I> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        self.1 = self.1.checked_sub(1)?;
        self.0.next()
    }
    fn __pull(&mut self) -> Option<Self::Item> {
        let left = self.1.checked_sub(1)?;
        let item = self.0.__pull()?;
        self.1 = left;
        Some(item)
    }
    fn __block(&mut self) -> Option<Reusable> {
        self.0.__block()
    }
    fn size_hint(&self) -> Hint {
        if self.1 == 0 {
            return super::exactly(0);
        }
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
    /// Passes over the items to skip, and says whether there were so many.
    fn skip_all(&mut self) -> bool {
        core::mem::take(&mut self.1).checked_sub(1).is_none_or(|last| self.0.nth(last).is_some())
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
    fn __pull(&mut self) -> Option<Self::Item> {
        if self.skip_all() { self.0.__pull() } else { None }
    }
    fn __block(&mut self) -> Option<Reusable> {
        self.0.__block()
    }
    fn count(mut self) -> usize {
        if self.skip_all() { self.0.count() } else { 0 }
    }
    fn last(mut self) -> Option<Self::Item> {
        if self.skip_all() { self.0.last() } else { None }
    }
    fn fold<T, G: FnMut(T, Self::Item) -> T>(mut self, total: T, g: G) -> T {
        if self.skip_all() { self.0.fold(total, g) } else { total }
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Skip<I> {}

#[derive(Clone)]
pub struct StepBy<I> {
    pub(super) inner: I,
    pub(super) gap: usize,
    pub(super) has_started: bool,
}

impl<I> StepBy<I> {
    /// How many items come before the next one that it gives.
    fn skipped(&self) -> usize {
        if self.has_started { self.gap } else { 0 }
    }
}

impl<I: Iterator> Iterator for StepBy<I> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        let skipped = self.skipped();
        self.has_started = true;
        self.inner.nth(skipped)
    }
    fn __pull(&mut self) -> Option<Self::Item> {
        if core::mem::replace(&mut self.has_started, true) {
            self.next()
        } else {
            self.inner.next()
        }
    }
    fn nth(&mut self, mut steps: usize) -> Option<I::Item> {
        if !self.has_started {
            let first = self.__pull();
            let Some(rest) = steps.checked_sub(1) else { return first };
            steps = rest;
        }
        loop {
            match steps.checked_mul(self.gap + 1).and_then(|whole| whole.checked_add(self.gap)) {
                Some(skipped) => return self.inner.nth(skipped),
                None => drop(self.next()),
            }
            steps -= 1;
        }
    }
    fn size_hint(&self) -> Hint {
        let steps = |length: usize| length.saturating_sub(self.skipped()).div_ceil(self.gap + 1);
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
    fn __pull(&mut self) -> Option<Self::Item> {
        if self.2 {
            return None;
        }
        let item = self.0.__pull()?;
        self.2 = !(self.1)(&item);
        if self.2 { None } else { Some(item) }
    }
    fn __block(&mut self) -> Option<Reusable> {
        self.0.__block()
    }
    fn size_hint(&self) -> Hint {
        (0, if self.2 { Some(0) } else { self.0.size_hint().1 })
    }
    /// As in std, the total is lost if dropping the item that ends it panics.
    fn fold<T, G: FnMut(T, Self::Item) -> T>(mut self, first: T, mut g: G) -> T {
        let mut total = first;
        while !self.2
            && let Some(item) = self.0.__pull()
        {
            if !(self.1)(&item) {
                return total;
            }
            total = g(total, item);
        }
        total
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
    fn __pull(&mut self) -> Option<Self::Item> {
        if self.2 { self.0.__pull() } else { self.next() }
    }
    fn __block(&mut self) -> Option<Reusable> {
        self.0.__block()
    }
    fn fold<T, G: FnMut(T, Self::Item) -> T>(mut self, mut total: T, mut g: G) -> T {
        if !self.2 {
            let Some(first) = self.next() else { return total };
            total = g(total, first);
        }
        self.0.fold(total, g)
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
    fn __pull(&mut self) -> Option<Self::Item> {
        self.1.take().unwrap_or_else(|| self.0.__pull())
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
            Some(Some(first)) => {
                let total = g(total, first);
                self.0.fold(total, g)
            }
            None => self.0.fold(total, g),
        }
    }
}
