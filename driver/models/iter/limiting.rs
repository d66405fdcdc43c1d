//! Adapters that leave out items by their position, or until one passes a test.
//! They follow std's calls as those of `adapters` do.

use super::adapters::Hint;
use super::{ExactSizeIterator, Iterator};
use crate::vec::Reusable;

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
