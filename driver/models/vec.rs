//! `Vec`, as the plain array that it is. It grows as std's does.

use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};
use core::ptr::{self, NonNull};

use crate::alloc::{Global, array_size, obtain, release, require_releasable};
use crate::boxed::Box;
use crate::builtin::{self, add, align_of, mul, size_of, sub};
use crate::iter::{
    DoubleEndedIterator, ExactSizeIterator, Extend, FromIterator, IntoIterator, Iterator, exactly,
};
use crate::ops::{Index, IndexMut};
use crate::ptr::{require_initialised, step};
use crate::slice::{SliceIndex, Span};

/// At most `isize::MAX`, which the driver knows. It is zero for elements that have no size.
#[repr(transparent)]
pub struct Capacity(pub(crate) usize);

struct Buffer<T> {
    data: NonNull<T>,
    capacity: Capacity,
}

impl<T> Buffer<T> {
    fn new(capacity: usize) -> Self {
        let Some(size) = array_size::<T>(capacity) else { builtin::panic() };
        let data = obtain(size, align_of::<T>()) as *mut T;
        // This shows a proof that the block is an array, whatever its size.
        builtin::require_ahead(data, capacity);
        Buffer::at(builtin::reinterpret(data), capacity)
    }
    fn at(data: NonNull<T>, capacity: usize) -> Self {
        Buffer { data, capacity: Capacity(if size_of::<T>() == 0 { 0 } else { capacity }) }
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        release(
            self.data.as_ptr() as *mut u8,
            mul(self.capacity.0, size_of::<T>()),
            align_of::<T>(),
        )
    }
}

pub struct Vec<T, A = Global> {
    buffer: Buffer<T>,
    length: usize,
    allocator: PhantomData<A>,
}

impl<T, A> Drop for Vec<T, A> {
    fn drop(&mut self) {
        builtin::drop_in_place(ptr::slice_from_raw_parts_mut(
            self.buffer.data.as_ptr(),
            self.length,
        ))
    }
}

impl<T> Vec<T> {
    pub fn new() -> Self {
        Vec::with_capacity(0)
    }
    pub fn with_capacity(capacity: usize) -> Self {
        Vec { buffer: Buffer::new(capacity), length: 0, allocator: PhantomData }
    }
    pub unsafe fn from_raw_parts(data: *mut T, length: usize, capacity: usize) -> Self {
        builtin::require(length <= capacity, "the length of a `Vec` exceeds its capacity");
        NonNull::new_unchecked(data);
        builtin::require_aligned(data);
        builtin::touch(ptr::slice_from_raw_parts(data, crate::ptr::fitting::<T>(capacity)));
        require_releasable(data as *mut u8, mul(capacity, size_of::<T>()), align_of::<T>());
        require_initialised(data, length);
        Vec::of_parts(data, length, capacity)
    }
    pub(crate) fn of_parts(data: *mut T, length: usize, capacity: usize) -> Self {
        Vec {
            buffer: Buffer::at(builtin::reinterpret(data), capacity),
            length,
            allocator: PhantomData,
        }
    }
    pub fn len(&self) -> usize {
        self.length
    }
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }
    pub fn capacity(&self) -> usize {
        if size_of::<T>() == 0 { usize::MAX } else { self.buffer.capacity.0 }
    }
    pub fn as_ptr(&self) -> *const T {
        self.at(0)
    }
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.at(0)
    }
    pub fn as_slice(&self) -> &[T] {
        builtin::reinterpret(ptr::slice_from_raw_parts(self.at(0), self.length))
    }
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        builtin::reinterpret(self.as_slice())
    }
    fn at(&self, index: usize) -> *mut T {
        step(self.buffer.data.as_ptr(), index)
    }
    pub unsafe fn set_len(&mut self, length: usize) {
        let old = self.length;
        self.set_len_for_caller(length);
        if length > old {
            require_initialised(self.at(old), sub(length, old));
        }
    }
    /// What `set_len` means in an unsafe function, which may leave it to its caller to write the elements.
    pub unsafe fn set_len_for_caller(&mut self, length: usize) {
        builtin::require_in_bounds(
            length <= self.capacity(),
            "the length of a `Vec` exceeds its capacity",
        );
        self.length = length;
    }
    pub(crate) fn set_length(&mut self, length: usize) {
        self.length = length
    }
    fn move_to(&mut self, capacity: usize) {
        let buffer = Buffer::new(capacity);
        // The real one keeps the bytes of its spare capacity, though it does not promise to.
        let kept = if builtin::is_proof() { self.length } else { capacity.min(self.capacity()) };
        builtin::copy(self.at(0), buffer.data.as_ptr(), kept);
        self.buffer = buffer;
        crate::alloc::may_have_stayed();
    }
    fn needed(&self, more: usize) -> Option<usize> {
        Some(self.length.checked_add(more).unwrap()).filter(|&needed| needed > self.capacity())
    }
    /// Makes room for `needed` elements. The real one makes it for `usual`, but promises no more than that.
    fn grow(&mut self, needed: usize, usual: impl FnOnce() -> usize) {
        if !builtin::is_proof() {
            return self.move_to(usual());
        }
        if builtin::either() {
            // No 64-bit machine has addresses for a buffer so large that its double is too large.
            let is_real = size_of::<usize>() < 8
                || array_size::<T>(self.capacity()).is_some_and(|it| it as u64 <= 1 << 60);
            builtin::assume(is_real && array_size::<T>(usual()).is_none());
            builtin::panic()
        }
        let capacity = builtin::any();
        builtin::assume(needed <= capacity && array_size::<T>(capacity).is_some());
        // That follows, but by way of a sum that a proof may have lost track of.
        builtin::assume(self.capacity() < capacity);
        self.move_to(capacity)
    }
    pub fn reserve(&mut self, more: usize) {
        let least = if size_of::<T>() == 1 {
            8
        } else if size_of::<T>() <= 1024 {
            4
        } else {
            1
        };
        if let Some(needed) = self.needed(more) {
            let doubled = mul(self.capacity(), 2);
            self.grow(needed, || needed.max(doubled).max(least));
        }
    }
    pub fn reserve_exact(&mut self, more: usize) {
        if let Some(needed) = self.needed(more) {
            self.grow(needed, || needed);
        }
    }
    pub fn shrink_to_fit(&mut self) {
        if self.length < self.capacity() {
            self.move_to(self.length);
        }
    }
    pub fn shrink_to(&mut self, least: usize) {
        if self.length.max(least) < self.capacity() {
            self.move_to(self.length.max(least));
        }
    }
    pub fn spare_capacity_mut(&mut self) -> &mut [core::mem::MaybeUninit<T>] {
        let spare = sub(self.capacity(), self.length);
        builtin::reinterpret(ptr::slice_from_raw_parts_mut(self.at(self.length), spare))
    }
    pub fn split_off(&mut self, at: usize) -> Self {
        let count = self.length.checked_sub(at).unwrap();
        let mut tail = Vec::with_capacity(count);
        builtin::copy(self.at(at), tail.at(0), count);
        (self.length, tail.length) = (at, count);
        tail
    }
    pub fn push(&mut self, item: T) {
        self.reserve(1);
        self.put_last(item)
    }
    fn put_last(&mut self, item: T) {
        builtin::write(self.at(self.length), item);
        self.length = add(self.length, 1);
    }
    pub fn pop(&mut self) -> Option<T> {
        self.length = self.length.checked_sub(1)?;
        Some(builtin::take(self.at(self.length)))
    }
    pub fn insert(&mut self, index: usize, item: T) {
        if index > self.length {
            builtin::panic()
        }
        self.reserve(1);
        builtin::shift(self.at(index), self.at(add(index, 1)), sub(self.length, index));
        builtin::write(self.at(index), item);
        self.length = add(self.length, 1);
    }
    pub fn remove(&mut self, index: usize) -> T {
        if index >= self.length {
            builtin::panic()
        }
        let item = builtin::read_out(self.at(index));
        self.length = sub(self.length, 1);
        builtin::shift(self.at(add(index, 1)), self.at(index), sub(self.length, index));
        item
    }
    pub fn swap_remove(&mut self, index: usize) -> T {
        let last = self.length.wrapping_sub(1);
        self.swap(index, last);
        self.pop().unwrap()
    }
    pub fn truncate(&mut self, length: usize) {
        let Some(extra) = self.length.checked_sub(length) else { return };
        self.length = length;
        builtin::drop_in_place(ptr::slice_from_raw_parts_mut(self.at(length), extra));
    }
    pub fn clear(&mut self) {
        self.truncate(0)
    }
    pub fn append(&mut self, other: &mut Self) {
        self.reserve(other.length);
        builtin::copy(other.at(0), self.at(self.length), other.length);
        self.length = add(self.length, core::mem::take(&mut other.length));
    }
    pub fn retain<F: FnMut(&T) -> bool>(&mut self, mut keep: F) {
        self.retain_mut(|item| keep(item))
    }
    pub fn retain_mut<F: FnMut(&mut T) -> bool>(&mut self, mut keep: F) {
        let mut index = 0;
        while index < self.length {
            if keep(&mut self.as_mut_slice()[index]) {
                index += 1;
            } else {
                self.remove(index);
            }
        }
    }
    pub fn extend_from_slice(&mut self, items: &[T])
    where
        T: Clone,
    {
        self.reserve(items.len());
        for item in items {
            self.push(item.clone());
        }
    }
    pub fn resize(&mut self, length: usize, value: T)
    where
        T: Clone,
    {
        if length <= self.length {
            return self.truncate(length);
        }
        self.reserve(length - self.length);
        while self.length < length - 1 {
            self.push(value.clone());
        }
        self.push(value);
    }
    pub fn drain<R: crate::ops::RangeBounds<usize>>(&mut self, range: R) -> Drain<'_, T> {
        let (start, end) = crate::slice::resolve(&range, self.length).unwrap();
        let rest = Span { next: self.at(start), length: sub(end, start) };
        let tail = Span { next: self.at(end), length: sub(self.length, end) };
        self.length = start;
        Drain { rest, gap: Gap { tail, owner: self }, allocator: PhantomData }
    }
    pub fn resize_with<F: FnMut() -> T>(&mut self, length: usize, mut make: F) {
        self.truncate(length);
        self.reserve(length - self.length);
        while self.length < length {
            self.push(make());
        }
    }
    pub fn into_boxed_slice(mut self) -> Box<[T]> {
        self.shrink_to_fit();
        let items = ptr::slice_from_raw_parts_mut(self.at(0), self.length);
        builtin::forget(self);
        builtin::reinterpret(items)
    }
}

/// What `vec![item; count]` expands to.
pub fn from_elem<T: Clone>(item: T, count: usize) -> Vec<T> {
    let mut items = Vec::with_capacity(count);
    items.resize(count, item);
    items
}

impl<T> Deref for Vec<T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        self.as_slice()
    }
}

impl<T> DerefMut for Vec<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.as_mut_slice()
    }
}

impl<T> AsRef<[T]> for Vec<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T> core::borrow::Borrow<[T]> for Vec<T> {
    fn borrow(&self) -> &[T] {
        self
    }
}

impl<T, I: SliceIndex<[T]>> Index<I> for Vec<T> {
    type Output = I::Output;
    fn index(&self, index: I) -> &I::Output {
        <[T] as Index<I>>::index(self, index)
    }
}

impl<T, I: SliceIndex<[T]>> IndexMut<I> for Vec<T> {
    fn index_mut(&mut self, index: I) -> &mut I::Output {
        <[T] as IndexMut<I>>::index_mut(self, index)
    }
}

impl<T> Default for Vec<T> {
    fn default() -> Self {
        Vec::new()
    }
}

impl<T: Clone> Clone for Vec<T> {
    fn clone(&self) -> Self {
        Vec::from(self.as_slice())
    }
    fn clone_from(&mut self, source: &Self) {
        self.truncate(source.length);
        let (shared, rest) = source.split_at(self.length);
        self.clone_from_slice(shared);
        self.extend_from_slice(rest);
    }
}

impl<T: Clone> From<&[T]> for Vec<T> {
    fn from(items: &[T]) -> Self {
        crate::slice::Of::to_vec(items)
    }
}

impl<T: Clone, const N: usize> From<&[T; N]> for Vec<T> {
    fn from(items: &[T; N]) -> Self {
        Vec::from(&items[..])
    }
}

impl<T, const N: usize> From<[T; N]> for Vec<T> {
    fn from(items: [T; N]) -> Self {
        crate::boxed::box_assume_init_into_vec_unsafe(Box::new(core::mem::MaybeUninit::new(items)))
    }
}

impl From<&str> for Vec<u8> {
    fn from(text: &str) -> Self {
        let mut bytes = Vec::with_capacity(text.len());
        builtin::copy(text.as_ptr(), bytes.at(0), text.len());
        bytes.length = text.len();
        bytes
    }
}

impl<T> From<Box<[T]>> for Vec<T> {
    fn from(items: Box<[T]>) -> Self {
        crate::slice::Of::into_vec::<Global>(items)
    }
}

impl<T> From<Vec<T>> for Box<[T]> {
    fn from(items: Vec<T>) -> Self {
        items.into_boxed_slice()
    }
}

impl<T: Hash> Hash for Vec<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_slice().hash(state)
    }
}

impl<T: fmt::Debug> fmt::Debug for Vec<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_slice().fmt(f)
    }
}

impl<T> Extend<T> for Vec<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        let mut items = items.into_iter();
        if let Some(span) = items.__span() {
            let count = span.length;
            self.reserve(count);
            let first = span.split_front(count) as *const T;
            builtin::copy(first, self.at(self.length), count);
            if builtin::has_parameter::<T>() || builtin::needs_drop::<T>() {
                builtin::vacate(first, count);
            }
            return self.length = add(self.length, count);
        }
        if builtin::has_trusted_length::<I::IntoIter>() {
            self.reserve(items.size_hint().1.unwrap());
        }
        while let Some(item) = items.next() {
            if self.length == self.capacity() {
                self.reserve(items.size_hint().0.saturating_add(1));
            }
            self.put_last(item);
        }
    }
}

impl<'a, T: Copy> Extend<&'a T> for Vec<T> {
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, items: I) {
        <Self as Extend<T>>::extend(self, items.into_iter().copied::<T>())
    }
}

impl<T: Eq> crate::cmp::Eq for real::vec::Vec<T> {}

impl<T> FromIterator<T> for Vec<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut items = items.into_iter();
        if let Some(block) = items.__block()
            && !builtin::is_proof()
            && block.can_hold::<T>()
        {
            return block.fill(items);
        }
        let is_trusted = builtin::has_trusted_length::<I::IntoIter>();
        let mut result =
            Vec::with_capacity(if is_trusted { items.size_hint().1.unwrap() } else { 0 });
        // std promises no particular capacity.
        if builtin::fails() {
            builtin::approximate();
            result.reserve_exact(builtin::any());
        }
        <Self as Extend<T>>::extend(&mut result, items);
        result
    }
}

/// The block of a vector whose items are being taken, and the layout of one of those.
pub struct Reusable {
    data: *mut u8,
    capacity: *mut usize,
    item_size: usize,
    item_align: usize,
}

impl Reusable {
    fn can_hold<T>(&self) -> bool {
        self.item_align == align_of::<T>() && 0 < size_of::<T>() && size_of::<T>() <= self.item_size
    }
    /// Each result goes where its source, or an earlier one, has been taken from.
    fn fill<T>(self, mut items: impl Iterator<Item = T>) -> Vec<T> {
        // It owns the results at once, and the block only when the source has given that up.
        let buffer = Buffer::at(builtin::reinterpret(self.data), 0);
        let mut result = Vec { buffer, length: 0, allocator: PhantomData };
        while let Some(item) = items.__pull() {
            builtin::write(result.at(result.length), item);
            result.length = add(result.length, 1);
        }
        // Moving the iterator has moved the capacity.
        let capacity = items.__block().unwrap().capacity;
        let bytes = mul(builtin::read(capacity), self.item_size);
        if bytes % size_of::<T>() != 0 {
            let buffer = Buffer::new(bytes / size_of::<T>());
            builtin::copy(result.at(0), buffer.data.as_ptr(), result.length);
            result.buffer = buffer;
        } else {
            builtin::write(capacity, 0);
            result.buffer.capacity.0 = bytes / size_of::<T>();
        }
        drop(items);
        result
    }
}

pub struct IntoIter<T, A = Global> {
    rest: Span<T>,
    buffer: Buffer<T>,
    allocator: PhantomData<A>,
}

impl<T> IntoIterator for Vec<T> {
    type Item = T;
    type IntoIter = IntoIter<T>;
    fn into_iter(self) -> IntoIter<T> {
        let rest = Span { next: self.as_ptr(), length: self.length };
        let buffer = builtin::read(&self.buffer);
        builtin::forget(self);
        IntoIter { rest, buffer, allocator: PhantomData }
    }
}

impl<T> Iterator for IntoIter<T> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        Some(builtin::take(self.rest.pop_front()?))
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        exactly(self.rest.length)
    }
    fn __span(&mut self) -> Option<&mut Span<T>> {
        Some(&mut self.rest)
    }
    fn __block(&mut self) -> Option<Reusable> {
        let Buffer { data, capacity } = &mut self.buffer;
        Some(Reusable {
            data: builtin::reinterpret(*data),
            capacity: &raw mut capacity.0,
            item_size: size_of::<T>(),
            item_align: align_of::<T>(),
        })
    }
    fn nth(&mut self, skipped: usize) -> Option<T> {
        builtin::drop_in_place(self.rest.split_front(skipped));
        self.next()
    }
    fn count(self) -> usize {
        self.rest.length
    }
    fn last(mut self) -> Option<T> {
        self.next_back()
    }
}

impl<T> DoubleEndedIterator for IntoIter<T> {
    fn next_back(&mut self) -> Option<T> {
        Some(builtin::take(self.rest.pop_back()?))
    }
    fn nth_back(&mut self, skipped: usize) -> Option<T> {
        builtin::drop_in_place(self.rest.split_back(skipped));
        self.next_back()
    }
}

impl<T> ExactSizeIterator for IntoIter<T> {}

impl<T> IntoIter<T> {
    pub fn as_slice(&self) -> &[T] {
        crate::slice::view(self.rest.next, self.rest.length)
    }
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        builtin::reinterpret(self.as_slice())
    }
}

impl<T: Clone> Clone for IntoIter<T> {
    fn clone(&self) -> Self {
        IntoIterator::into_iter(Vec::from(self.as_slice()))
    }
}

impl<T, A> Drop for IntoIter<T, A> {
    fn drop(&mut self) {
        builtin::drop_in_place(ptr::slice_from_raw_parts_mut(
            self.rest.next as *mut T,
            self.rest.length,
        ))
    }
}

pub struct Drain<'a, T, A = Global> {
    rest: Span<T>,
    gap: Gap<'a, T>,
    allocator: PhantomData<A>,
}

/// Closes up the vector, even if dropping what was drained panics.
struct Gap<'a, T> {
    tail: Span<T>,
    owner: &'a mut Vec<T>,
}

impl<T> Drop for Gap<'_, T> {
    fn drop(&mut self) {
        builtin::shift(self.tail.next, self.owner.at(self.owner.length), self.tail.length);
        self.owner.length = add(self.owner.length, self.tail.length);
    }
}

impl<T> Iterator for Drain<'_, T> {
    type Item = T;
    fn next(&mut self) -> Option<T> {
        Some(builtin::take(self.rest.pop_front()?))
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        exactly(self.rest.length)
    }
    fn __span(&mut self) -> Option<&mut Span<T>> {
        Some(&mut self.rest)
    }
}

impl<T> DoubleEndedIterator for Drain<'_, T> {
    fn next_back(&mut self) -> Option<T> {
        Some(builtin::take(self.rest.pop_back()?))
    }
}

impl<T> ExactSizeIterator for Drain<'_, T> {}

impl<T, A> Drop for Drain<'_, T, A> {
    fn drop(&mut self) {
        builtin::drop_in_place(ptr::slice_from_raw_parts_mut(
            self.rest.next as *mut T,
            self.rest.length,
        ))
    }
}
