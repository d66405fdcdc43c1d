//! Slices and their iterators.

use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::ptr;

use crate::boxed::Box;
use crate::builtin;
use crate::guess::{any_below, guesses};
use crate::iter::{DoubleEndedIterator, ExactSizeIterator, IntoIterator, Iterator, exactly};
use crate::ops::{
    Bound, Index, IndexMut, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo,
    RangeToInclusive,
};
use crate::ptr::step;
use crate::vec::Vec;

crate::declare_of!();

pub unsafe fn from_raw_parts<'a, T>(data: *const T, length: usize) -> &'a [T] {
    from_raw_parts_mut(data as *mut T, length)
}

pub unsafe fn from_raw_parts_mut<'a, T>(data: *mut T, length: usize) -> &'a mut [T] {
    let slice = view(data, length);
    builtin::require(!data.is_null(), "a slice is made from a null pointer");
    // A container's slice often spans values that were moved out, so those are checked where they are used.
    if !builtin::holds_parameter::<T>() {
        crate::ptr::require_initialised(data, length);
    }
    slice
}

/// A slice that the models vouch for, unless its block has been freed.
pub(crate) fn view<'a, T>(data: *const T, length: usize) -> &'a mut [T] {
    unsafe { &mut *ptr::slice_from_raw_parts_mut(data as *mut T, length) }
}

pub fn from_ref<T>(item: &T) -> &[T] {
    view(item, 1)
}
pub fn from_mut<T>(item: &mut T) -> &mut [T] {
    view(item, 1)
}

/// A position or a range in a slice.
pub trait SliceIndex<S: ?Sized> {
    type Output: ?Sized;
    /// The part of the slice, if it is in bounds.
    fn locate(self, slice: *const S) -> Option<*mut Self::Output>;
}

impl<T> SliceIndex<[T]> for usize {
    type Output = T;
    fn locate(self, slice: *const [T]) -> Option<*mut T> {
        if self < slice.len() { Some(step(slice as *mut T, self)) } else { None }
    }
}

pub fn resolve(range: &impl RangeBounds<usize>, length: usize) -> Option<(usize, usize)> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(start) => start.checked_add(1)?,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(end) => end.checked_add(1)?,
        Bound::Excluded(&end) => end,
        Bound::Unbounded => length,
    };
    if start <= end && end <= length { Some((start, end)) } else { None }
}

fn part<T>(slice: *const [T], range: &impl RangeBounds<usize>) -> Option<*mut [T]> {
    let (start, end) = resolve(range, slice.len())?;
    Some(ptr::slice_from_raw_parts_mut(step(slice as *mut T, start), builtin::sub(end, start)))
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        impl<T> SliceIndex<[T]> for $range {
            type Output = [T];
            fn locate(self, slice: *const [T]) -> Option<*mut [T]> { part(slice, &self) }
        }
    )*};
}
ranges!(
    Range<usize>,
    RangeFrom<usize>,
    RangeTo<usize>,
    RangeFull,
    RangeInclusive<usize>,
    RangeToInclusive<usize>
);

impl<T, I: SliceIndex<[T]>> Index<I> for [T] {
    type Output = I::Output;
    fn index(&self, index: I) -> &I::Output {
        builtin::reinterpret(index.locate(self).unwrap())
    }
}

impl<T, I: SliceIndex<[T]>> IndexMut<I> for [T] {
    fn index_mut(&mut self, index: I) -> &mut I::Output {
        builtin::reinterpret(index.locate(self).unwrap())
    }
}

impl<T> Of<[T]> {
    pub fn len(this: &[T]) -> usize {
        builtin::length(this)
    }
    pub fn is_empty(this: &[T]) -> bool {
        builtin::length(this) == 0
    }
    pub fn as_ptr(this: &[T]) -> *const T {
        this as *const [T] as *const T
    }
    pub fn as_mut_ptr(this: &mut [T]) -> *mut T {
        this as *mut [T] as *mut T
    }
    pub fn get<I: SliceIndex<[T]>>(this: &[T], index: I) -> Option<&I::Output> {
        index.locate(this).map(builtin::reinterpret)
    }
    pub fn get_mut<I: SliceIndex<[T]>>(this: &mut [T], index: I) -> Option<&mut I::Output> {
        index.locate(this).map(builtin::reinterpret)
    }
    pub unsafe fn get_unchecked<I: SliceIndex<[T]>>(this: &[T], index: I) -> &I::Output {
        &*locate_unchecked(this, index)
    }
    pub unsafe fn get_unchecked_mut<I: SliceIndex<[T]>>(
        this: &mut [T],
        index: I,
    ) -> &mut I::Output {
        &mut *locate_unchecked(this, index)
    }
    pub fn first(this: &[T]) -> Option<&T> {
        this.get(0)
    }
    pub fn first_mut(this: &mut [T]) -> Option<&mut T> {
        this.get_mut(0)
    }
    pub fn last(this: &[T]) -> Option<&T> {
        this.get(this.len().checked_sub(1)?)
    }
    pub fn last_mut(this: &mut [T]) -> Option<&mut T> {
        this.get_mut(this.len().checked_sub(1)?)
    }
    pub fn split_first(this: &[T]) -> Option<(&T, &[T])> {
        Some((this.first()?, &this[1..]))
    }
    pub fn split_last(this: &[T]) -> Option<(&T, &[T])> {
        Some((this.last()?, &this[..this.len() - 1]))
    }
    pub fn split_first_mut(this: &mut [T]) -> Option<(&mut T, &mut [T])> {
        match this {
            [first, rest @ ..] => Some((first, rest)),
            [] => None,
        }
    }
    pub fn as_ptr_range(this: &[T]) -> Range<*const T> {
        Range { start: this.as_ptr(), end: step(this.as_ptr(), this.len()) }
    }
    pub fn as_mut_ptr_range(this: &mut [T]) -> Range<*mut T> {
        builtin::reinterpret(Self::as_ptr_range(this))
    }
    pub fn split_last_mut(this: &mut [T]) -> Option<(&mut T, &mut [T])> {
        Self::split_last(this)
            .map(|(last, rest)| (builtin::reinterpret(last), builtin::reinterpret(rest)))
    }
    pub fn chunks(this: &[T], size: usize) -> Chunks<'_, T> {
        Chunks { rest: this, size: core::num::NonZero::new(size).unwrap().get() }
    }
    pub fn chunks_exact(this: &[T], size: usize) -> ChunksExact<'_, T> {
        let (whole, remainder) = Self::split_at(this, this.len() - this.len() % size);
        ChunksExact { whole: Self::chunks(whole, size), remainder }
    }
    pub fn rotate_left(this: &mut [T], count: usize) {
        this[..count].reverse();
        this[count..].reverse();
        this.reverse();
    }
    pub fn rotate_right(this: &mut [T], count: usize) {
        Self::rotate_left(this, this.len().checked_sub(count).unwrap())
    }
    pub fn fill_with<F: FnMut() -> T>(this: &mut [T], mut make: F) {
        for item in this {
            *item = make();
        }
    }
    pub fn ends_with(this: &[T], suffix: &[T]) -> bool
    where
        T: PartialEq,
    {
        this.len().checked_sub(suffix.len()).is_some_and(|start| *suffix == this[start..])
    }
    pub fn copy_within<R: RangeBounds<usize>>(this: &mut [T], source: R, dest: usize) {
        let (start, end) = resolve(&source, this.len()).unwrap();
        let to = this[dest..][..end - start].as_mut_ptr();
        builtin::copy(step(this.as_ptr(), start), to, end - start);
    }
    pub fn split_at(this: &[T], middle: usize) -> (&[T], &[T]) {
        (&this[..middle], &this[middle..])
    }
    pub fn split_at_mut(this: &mut [T], middle: usize) -> (&mut [T], &mut [T]) {
        let (left, right) = Self::split_at(this, middle);
        (builtin::reinterpret(left), builtin::reinterpret(right))
    }
    pub fn iter(this: &[T]) -> Iter<'_, T> {
        Iter(Span { next: this.as_ptr(), length: this.len() }, PhantomData)
    }
    pub fn iter_mut(this: &mut [T]) -> IterMut<'_, T> {
        IterMut(Self::iter(this).0, PhantomData)
    }
    pub fn swap(this: &mut [T], a: usize, b: usize) {
        unsafe { ptr::swap(&raw mut this[a], &raw mut this[b]) }
    }
    pub fn reverse(this: &mut [T]) {
        for index in 0..this.len() / 2 {
            this.swap(index, this.len() - 1 - index);
        }
    }
    pub fn sort(this: &mut [T])
    where
        T: Ord,
    {
        sort(this, crate::stand_in::is_number::<T>(), is_less)
    }
    pub fn sort_unstable(this: &mut [T])
    where
        T: Ord,
    {
        Self::sort(this)
    }
    pub fn sort_unstable_by_key<K: Ord, F: FnMut(&T) -> K>(this: &mut [T], key: F) {
        Self::sort_by_key(this, key)
    }
    pub fn sort_unstable_by<F: FnMut(&T, &T) -> core::cmp::Ordering>(this: &mut [T], compare: F) {
        Self::sort_by(this, compare)
    }
    pub fn binary_search(this: &[T], wanted: &T) -> Result<usize, usize>
    where
        T: Ord,
    {
        Self::binary_search_by(this, |item| item.cmp(wanted))
    }
    pub fn binary_search_by_key<'a, B: Ord, F: FnMut(&'a T) -> B>(
        this: &'a [T],
        wanted: &B,
        mut key: F,
    ) -> Result<usize, usize> {
        Self::binary_search_by(this, |item| key(item).cmp(wanted))
    }
    /// A proof covers any answer, since the items need not be sorted.
    pub fn binary_search_by<'a, F: FnMut(&'a T) -> core::cmp::Ordering>(
        this: &'a [T],
        mut compare: F,
    ) -> Result<usize, usize> {
        if builtin::is_proof() {
            while builtin::again() {
                compare(&this[any_below(this.len())]);
            }
            return if builtin::either() {
                Ok(any_below(this.len()))
            } else if builtin::either() {
                Err(any_below(this.len()))
            } else {
                Err(this.len())
            };
        }
        let mut window = 0..this.len();
        while window.len() > 1 {
            let half = window.len() / 2;
            if compare(&this[window.start + half]).is_gt() {
                window.end -= half
            } else {
                window.start += half
            }
        }
        let Some(found) = this.get(window.start).map(compare) else { return Err(0) };
        if found.is_eq() { Ok(window.start) } else { Err(window.start + found.is_lt() as usize) }
    }
    pub fn partition_point<P: FnMut(&T) -> bool>(this: &[T], mut is_before: P) -> usize {
        use core::cmp::Ordering::{Greater, Less};
        let (Ok(index) | Err(index)) =
            Self::binary_search_by(this, |item| if is_before(item) { Less } else { Greater });
        index
    }
    pub fn split_at_checked(this: &[T], middle: usize) -> Option<(&[T], &[T])> {
        (middle <= this.len()).then(|| this.split_at(middle))
    }
    pub fn sort_by_key<K: Ord, F: FnMut(&T) -> K>(this: &mut [T], mut key: F) {
        sort(this, false, |a, b| is_less(&key(a), &key(b)))
    }
    pub fn sort_by<F: FnMut(&T, &T) -> core::cmp::Ordering>(this: &mut [T], mut compare: F) {
        sort(this, false, |a, b| compare(a, b).is_lt())
    }
    pub fn contains(this: &[T], wanted: &T) -> bool
    where
        T: PartialEq,
    {
        this.iter().any(|item| item == wanted)
    }
    pub fn starts_with(this: &[T], prefix: &[T]) -> bool
    where
        T: PartialEq,
    {
        this.get(..prefix.len()).is_some_and(|start| *prefix == *start)
    }
    pub fn fill(this: &mut [T], value: T)
    where
        T: Clone,
    {
        let Some(last) = this.len().checked_sub(1) else { return };
        for index in 0..last {
            this[index].clone_from(&value);
        }
        this[last] = value;
    }
    pub fn copy_from_slice(this: &mut [T], source: &[T]) {
        if this.len() != source.len() {
            builtin::panic()
        }
        builtin::copy(source.as_ptr(), this.as_mut_ptr(), source.len());
    }
    pub fn clone_from_slice(this: &mut [T], source: &[T])
    where
        T: Clone,
    {
        if this.len() != source.len() {
            builtin::panic()
        }
        for index in 0..source.len() {
            this[index].clone_from(&source[index]);
        }
    }
    pub fn to_vec(this: &[T]) -> Vec<T>
    where
        T: Clone,
    {
        let mut items = Vec::with_capacity(this.len());
        items.extend_from_slice(this);
        items
    }
    pub fn into_vec<A>(this: Box<[T]>) -> Vec<T> {
        let items = Box::into_raw(this);
        builtin::touch(items);
        Vec::of_parts(items as *mut T, items.len(), items.len())
    }
}

/// A proof also covers a sort that goes by `cmp`.
fn is_less<T: Ord>(a: &T, b: &T) -> bool {
    if guesses() { T::cmp(a, b).is_lt() } else { T::lt(a, b) }
}

/// `is_plain` says that the comparison is that of numbers, so that every algorithm does the same.
fn sort<T>(items: &mut [T], is_plain: bool, mut is_less: impl FnMut(&T, &T) -> bool) {
    // A proof covers any algorithm. It may panic if the order is not total, and may compare copies.
    if builtin::is_proof() {
        while items.len() > 1 && builtin::again() {
            let (left, right) = (any_below(items.len()), any_below(items.len()));
            let copy = ManuallyDrop::new(builtin::read_bytes(&items[left]));
            is_less(if builtin::either() { &*copy } else { &items[left] }, &items[right]);
            if builtin::fails() {
                builtin::panic()
            }
            items.swap(left, right);
        }
        return;
    }
    // This is how std sorts a few items. With more, it compares other pairs and may panic.
    if items.len() > 20 && !is_plain {
        builtin::approximate();
    }
    for end in 1..items.len() {
        if is_less(&items[end], &items[end - 1]) {
            let copy = ManuallyDrop::new(builtin::read_bytes(&items[end]));
            let mut index = end;
            while index == end || index > 0 && is_less(&copy, &items[index - 1]) {
                items.swap(index, index - 1);
                index -= 1;
            }
        }
    }
}

fn locate_unchecked<T, I: SliceIndex<[T]>>(slice: *const [T], index: I) -> *mut I::Output {
    let found = index.locate(slice);
    builtin::require_in_bounds(found.is_some(), "the index of `get_unchecked` is out of bounds");
    found.unwrap()
}

impl<T: Clone> crate::borrow::ToOwned for [T] {
    type Owned = real::vec::Vec<T>;
    fn to_owned(&self) -> Self::Owned {
        self.to_vec()
    }
}

/// The elements that an iterator has yet to yield.
pub struct Span<T> {
    pub(crate) next: *const T,
    pub(crate) length: usize,
}

impl<T> Span<T> {
    pub fn pop_front(&mut self) -> Option<*const T> {
        self.length = self.length.checked_sub(1)?;
        let item = self.next;
        self.next = step(item, 1);
        Some(item)
    }
    pub fn pop_back(&mut self) -> Option<*const T> {
        self.length = self.length.checked_sub(1)?;
        Some(step(self.next, self.length))
    }
    /// Takes so many elements off the front, or all if there are fewer.
    pub fn split_front(&mut self, count: usize) -> *mut [T] {
        let (first, count) = (self.next, count.min(self.length));
        (self.next, self.length) = (step(first, count), builtin::sub(self.length, count));
        ptr::slice_from_raw_parts_mut(first as *mut T, count)
    }
    pub fn split_back(&mut self, count: usize) -> *mut [T] {
        let count = count.min(self.length);
        self.length = builtin::sub(self.length, count);
        ptr::slice_from_raw_parts_mut(step(self.next, self.length), count)
    }
}

pub struct Iter<'a, T>(pub(crate) Span<T>, PhantomData<&'a T>);
pub struct IterMut<'a, T>(Span<T>, PhantomData<&'a mut T>);

impl<'a, T> Iter<'a, T> {
    pub fn as_slice(&self) -> &'a [T] {
        view(self.0.next, self.0.length)
    }
}

impl<'a, T> IterMut<'a, T> {
    pub fn as_slice(&self) -> &[T] {
        view(self.0.next, self.0.length)
    }
    pub fn into_slice(self) -> &'a mut [T] {
        builtin::reinterpret(self.as_slice())
    }
}

pub struct Chunks<'a, T> {
    rest: &'a [T],
    size: usize,
}

impl<'a, T> Iterator for Chunks<'a, T> {
    type Item = &'a [T];
    fn next(&mut self) -> Option<&'a [T]> {
        let chunk;
        (chunk, self.rest) = self.rest.split_at(self.size.min(self.rest.len()));
        if chunk.is_empty() { None } else { Some(chunk) }
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        exactly(self.rest.len().div_ceil(self.size))
    }
}

pub struct ChunksExact<'a, T> {
    whole: Chunks<'a, T>,
    remainder: &'a [T],
}

impl<'a, T> ChunksExact<'a, T> {
    pub fn remainder(&self) -> &'a [T] {
        self.remainder
    }
}

impl<'a, T> Iterator for ChunksExact<'a, T> {
    type Item = &'a [T];
    fn next(&mut self) -> Option<&'a [T]> {
        self.whole.next()
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.whole.size_hint()
    }
}

impl<T> Clone for Iter<'_, T> {
    fn clone(&self) -> Self {
        Of::iter(self.as_slice())
    }
}

macro_rules! iterators {
    ($($name:ident, $method:ident, $item:ty: $([$($generics:tt)*] $source:ty),*;)*) => {$(
        impl<'a, T> Iterator for $name<'a, T> {
            type Item = $item;
            fn next(&mut self) -> Option<$item> { Some(builtin::reinterpret(self.0.pop_front()?)) }
            fn size_hint(&self) -> (usize, Option<usize>) { exactly(self.0.length) }
        }

        impl<'a, T> DoubleEndedIterator for $name<'a, T> {
            fn next_back(&mut self) -> Option<$item> {
                Some(builtin::reinterpret(self.0.pop_back()?))
            }
        }

        impl<T> ExactSizeIterator for $name<'_, T> {}

        $(impl<'a, T, $($generics)*> IntoIterator for $source {
            type Item = $item;
            type IntoIter = $name<'a, T>;
            fn into_iter(self) -> $name<'a, T> { Of::<[T]>::$method(self) }
        })*
    )*};
}

iterators! {
    Iter, iter, &'a T: [] &'a [T], [const N: usize] &'a [T; N], [] &'a Vec<T>;
    IterMut, iter_mut, &'a mut T: [] &'a mut [T], [const N: usize] &'a mut [T; N], [] &'a mut Vec<T>;
}
