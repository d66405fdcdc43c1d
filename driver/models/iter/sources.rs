//! Functions that make iterators.

use core::marker::PhantomData;

use super::{Iterator, exactly};

pub struct Empty<T>(PhantomData<T>);

pub fn empty<T>() -> Empty<T> {
    Empty(PhantomData)
}

impl<T> Iterator for Empty<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        None
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        exactly(0)
    }
}

pub struct Once<T>(Option<T>);

pub fn once<T>(item: T) -> Once<T> {
    Once(Some(item))
}

impl<T> Iterator for Once<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        self.0.take()
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        exactly(self.0.is_some() as usize)
    }
}

pub struct Repeat<T>(T);

pub fn repeat<T>(item: T) -> Repeat<T> {
    Repeat(item)
}

impl<T: Clone> Iterator for Repeat<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        Some(self.0.clone())
    }
    fn nth(&mut self, _: usize) -> Option<T> {
        self.next()
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        (usize::MAX, None)
    }
}

pub struct RepeatN<T>(Option<T>, usize);

pub fn repeat_n<T>(item: T, count: usize) -> RepeatN<T> {
    RepeatN(Some(item).filter(|_| count > 0), count)
}

impl<T: Clone> Iterator for RepeatN<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        self.1 = self.1.checked_sub(1)?;
        if self.1 == 0 { self.0.take() } else { self.0.clone() }
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        exactly(self.1)
    }
    fn nth(&mut self, skipped: usize) -> Option<T> {
        self.1 = self.1.saturating_sub(skipped);
        if self.1 == 0 {
            self.0 = None;
        }
        self.next()
    }
    fn count(self) -> usize {
        self.1
    }
    fn last(mut self) -> Option<T> {
        self.0.take()
    }
}

impl<T: Clone> super::ExactSizeIterator for RepeatN<T> {}

pub struct FromFn<F>(F);

pub fn from_fn<T, F>(f: F) -> FromFn<F> {
    FromFn(f)
}

impl<T, F: FnMut() -> Option<T>> Iterator for FromFn<F> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        (self.0)()
    }
}

pub struct Successors<T, F>(Option<T>, F);

pub fn successors<T, F>(first: Option<T>, f: F) -> Successors<T, F> {
    Successors(first, f)
}

impl<T, F: FnMut(&T) -> Option<T>> Iterator for Successors<T, F> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        let item = self.0.take()?;
        self.0 = (self.1)(&item);
        Some(item)
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        if self.0.is_some() { (1, None) } else { exactly(0) }
    }
}

pub struct RepeatWith<F>(F);

pub fn repeat_with<T, F>(f: F) -> RepeatWith<F> {
    RepeatWith(f)
}

impl<T, F: FnMut() -> T> Iterator for RepeatWith<F> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        Some((self.0)())
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        (usize::MAX, None)
    }
}
