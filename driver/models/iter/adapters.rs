//! Iterator adapters. Each calls the same methods of what it wraps as std's does, since a user may have
//! overridden those. A closure for `fold` owns what it uses, and drops it in the order of first use.

use super::{DoubleEndedIterator, ExactSizeIterator, Iterator};
use crate::num;
use crate::vec::Reusable;

pub(super) type Hint = (usize, Option<usize>);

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
