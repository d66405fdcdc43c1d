//! Arrays.

use core::mem::{ManuallyDrop, MaybeUninit};

use crate::builtin;
use crate::iter::{DoubleEndedIterator, ExactSizeIterator, IntoIterator, Iterator, exactly};
use crate::ops::{Index, IndexMut};
use crate::slice::SliceIndex;

crate::declare_of!();

/// The elements from `start` to `end` are initialised, and owned.
pub struct IntoIter<T, const N: usize> {
    items: MaybeUninit<[T; N]>,
    start: usize,
    end: usize,
}

impl<T, const N: usize> IntoIter<T, N> {
    fn at(&mut self, index: usize) -> *mut T {
        crate::ptr::step(self.items.as_mut_ptr() as *mut T, index)
    }
}

impl<T, const N: usize> crate::observe::Observe for IntoIter<T, N> {
    fn observe(&self) {
        let rest = crate::ptr::step(self.items.as_ptr() as *const T, self.start);
        builtin::observe::<[T]>(crate::slice::view(rest, self.end - self.start))
    }
}

impl<T, const N: usize> Drop for IntoIter<T, N> {
    fn drop(&mut self) {
        builtin::drop_in_place(core::ptr::slice_from_raw_parts_mut(
            self.at(self.start),
            self.end - self.start,
        ));
    }
}

impl<T, const N: usize> Iterator for IntoIter<T, N> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        if self.start == self.end {
            return None;
        }
        self.start += 1;
        Some(builtin::take(self.at(self.start - 1)))
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        exactly(self.end - self.start)
    }
    fn nth(&mut self, skipped: usize) -> Option<T> {
        let (first, count) = (self.at(self.start), skipped.min(self.end - self.start));
        self.start += count;
        builtin::drop_in_place(core::ptr::slice_from_raw_parts_mut(first, count));
        self.next()
    }
    fn count(self) -> usize {
        self.end - self.start
    }
    fn last(mut self) -> Option<T> {
        self.next_back()
    }
}

impl<T, const N: usize> DoubleEndedIterator for IntoIter<T, N> {
    fn next_back(&mut self) -> Option<T> {
        if self.start == self.end {
            return None;
        }
        self.end -= 1;
        Some(builtin::take(self.at(self.end)))
    }
    fn nth_back(&mut self, skipped: usize) -> Option<T> {
        let count = skipped.min(self.end - self.start);
        self.end -= count;
        builtin::drop_in_place(core::ptr::slice_from_raw_parts_mut(self.at(self.end), count));
        self.next_back()
    }
}

impl<T, const N: usize> ExactSizeIterator for IntoIter<T, N> {}

impl<T, const N: usize> IntoIterator for [T; N] {
    type Item = T;
    type IntoIter = IntoIter<T, N>;
    fn into_iter(self) -> IntoIter<T, N> {
        IntoIter { items: MaybeUninit::new(self), start: 0, end: N }
    }
}

pub fn from_fn<T, const N: usize, F: FnMut(usize) -> T>(mut f: F) -> [T; N] {
    let mut built = IntoIter::<T, N> { items: MaybeUninit::uninit(), start: 0, end: 0 };
    while built.end < N {
        let item = f(built.end);
        builtin::write(built.at(built.end), item);
        built.end += 1;
    }
    builtin::read_bytes(ManuallyDrop::new(built).items.as_ptr())
}

impl<T, const N: usize> Of<[T; N]> {
    pub fn as_slice(this: &[T; N]) -> &[T] {
        this
    }
    pub fn as_mut_slice(this: &mut [T; N]) -> &mut [T] {
        this
    }
    pub fn map<F: FnMut(T) -> U, U>(this: [T; N], mut f: F) -> [U; N] {
        let mut items = IntoIterator::into_iter(this);
        from_fn(|_| f(items.next().unwrap()))
    }
}

impl<T, I: SliceIndex<[T]>, const N: usize> Index<I> for [T; N] {
    type Output = I::Output;
    fn index(&self, index: I) -> &I::Output {
        <[T] as Index<I>>::index(self, index)
    }
}

impl<T, I: SliceIndex<[T]>, const N: usize> IndexMut<I> for [T; N] {
    fn index_mut(&mut self, index: I) -> &mut I::Output {
        <[T] as IndexMut<I>>::index_mut(self, index)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TryFromSliceError(());

macro_rules! from_slices {
    ($([$($bound:tt)*] $slice:ty => $array:ty, $first:ident => $make:expr;)*) => {$(
        impl<'a, T: $($bound)*, const N: usize> crate::convert::TryFrom<$slice> for $array {
            type Error = TryFromSliceError;
            fn try_from(items: $slice) -> Result<Self, TryFromSliceError> {
                let $first = items.as_ptr() as *const [T; N];
                if items.len() == N { Ok($make) } else { Err(TryFromSliceError(())) }
            }
        }
    )*};
}

from_slices! {
    [Copy] &'a [T] => [T; N], array => builtin::read(array);
    [] &'a [T] => &'a [T; N], array => builtin::reinterpret(array);
    [] &'a mut [T] => &'a mut [T; N], array => builtin::reinterpret(array);
}
