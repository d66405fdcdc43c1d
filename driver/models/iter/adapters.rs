//! Iterator adapters.

use super::{DoubleEndedIterator, ExactSizeIterator, IntoIterator, Iterator};
use crate::num;

type Hint = (usize, Option<usize>);

/// An adapter that changes each item and keeps their number.
macro_rules! one_to_one {
    ($([$($generics:tt)*] $ty:ty => $result:ty, $this:ident $item:ident => $map:expr;)*) => {$(
        impl<$($generics)*> Iterator for $ty {
            type Item = $result;
            fn next(&mut $this) -> Option<$result> { let $item = $this.0.next()?; Some($map) }
            fn size_hint(&self) -> Hint { self.0.size_hint() }
        }

        impl<$($generics)*> DoubleEndedIterator for $ty where I: DoubleEndedIterator {
            fn next_back(&mut $this) -> Option<$result> {
                let $item = $this.0.next_back()?; Some($map)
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
    [B, I: Iterator, F: FnMut(I::Item) -> B] Map<I, F> => B, self item => (self.1)(item);
    [I: Iterator, F: FnMut(&I::Item)] Inspect<I, F> => I::Item, self item => { (self.1)(&item); item };
    ['a, T: 'a + Clone, I: Iterator<Item = &'a T>] Cloned<I> => T, self item => item.clone();
    ['a, T: 'a + Copy, I: Iterator<Item = &'a T>] Copied<I> => T, self item => *item;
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
}

impl<I: DoubleEndedIterator, P: FnMut(&I::Item) -> bool> DoubleEndedIterator for Filter<I, P> {
    fn next_back(&mut self) -> Option<I::Item> {
        self.0.rfind(&mut self.1)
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

pub struct FlatMap<I, U: IntoIterator, F>(
    pub(super) Map<I, F>,
    pub(super) Option<<U as IntoIterator>::IntoIter>,
);

impl<I: Iterator, U: IntoIterator, F: FnMut(I::Item) -> U> Iterator for FlatMap<I, U, F> {
    type Item = U::Item;
    fn next(&mut self) -> Option<U::Item> {
        next_flat(&mut self.0, &mut self.1)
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
}

impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for Enumerate<I> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let item = self.0.next_back()?;
        Some((num::add(self.1, self.0.len()), item))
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
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Rev<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        self.0.next()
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

fn next_fused<I: Iterator>(source: &mut Option<I>) -> Option<I::Item> {
    let item = source.as_mut()?.next();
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
        next_fused(&mut self.0).or_else(|| self.1.as_mut()?.next())
    }
    fn size_hint(&self) -> Hint {
        let (a, b) = (hint_fused(&self.0), hint_fused(&self.1));
        (a.0.saturating_add(b.0), a.1.zip(b.1).and_then(|(a, b)| a.checked_add(b)))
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
}

#[derive(Clone)]
pub struct Fuse<I>(pub(super) Option<I>);

impl<I: Iterator> Iterator for Fuse<I> {
    type Item = I::Item;
    fn next(&mut self) -> Option<I::Item> {
        next_fused(&mut self.0)
    }
    fn size_hint(&self) -> Hint {
        hint_fused(&self.0)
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
}

impl<I: ExactSizeIterator> ExactSizeIterator for Take<I> {}

#[derive(Clone)]
pub struct Skip<I>(pub(super) I, pub(super) usize);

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
        loop {
            let item = self.0.next()?;
            self.2 = self.2 || !(self.1)(&item);
            if self.2 {
                return Some(item);
            }
        }
    }
    fn size_hint(&self) -> Hint {
        (0, self.0.size_hint().1)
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
}
