//! `VecDeque`, as a list, so it lends no slices. A proof also covers items that move as it grows.

use core::fmt;
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::num::NonZeroUsize;

use super::list::{Link, List, Thorough, after};
use super::table::may_not_fit;
use super::views::{giving, iterable, lending, reversible};
use crate::builtin;
use crate::iter::{Extend, FromIterator, IntoIterator, Iterator};
use crate::vec::Capacity;

lending!(shared Iter[T] T, item => &'a T: item);
lending!(IterMut[T] T, item => &'a mut T: item);
giving!(IntoIter[][T] Thorough<T>, item => T: item,
    fn count(self) -> usize { self.0.len() }
    fn last(mut self) -> Option<T> { self.0.pop_last() }
);

reversible! {
    ['a, T] Iter<'a, T>, step_back item => item;
    ['a, T] IterMut<'a, T>, step_back item => item;
    [T] IntoIter<T>, pop_last item => item;
}

pub struct VecDeque<T, A = crate::alloc::Global> {
    items: Thorough<T>,
    unused: Unused,
    allocator: PhantomData<A>,
}

/// It only gives a deque the layout of the real type, and the values that it may not have.
struct Unused(Capacity, NonZeroUsize, MaybeUninit<usize>);

impl<T> VecDeque<T> {
    pub const fn new() -> Self {
        Self::of(List::new())
    }
    const fn of(items: List<T>) -> Self {
        let unused = Unused(Capacity(0), builtin::reinterpret(1_usize), builtin::uninit());
        VecDeque { items: Thorough(items), unused, allocator: PhantomData }
    }
    pub fn with_capacity(capacity: usize) -> Self {
        let mut queue = Self::new();
        queue.reserve(capacity);
        queue
    }
    pub fn capacity(&self) -> usize {
        self.items.capacity()
    }
    pub fn reserve(&mut self, more: usize) {
        if may_not_fit(more) {
            builtin::panic()
        }
        self.items.may_move()
    }
    pub fn shrink_to_fit(&mut self) {
        self.items.may_move()
    }
    pub fn len(&self) -> usize {
        self.items.len()
    }
    pub fn is_empty(&self) -> bool {
        self.items.len() == 0
    }
    pub fn clear(&mut self) {
        Thorough(self.items.take());
    }
    pub fn push_front(&mut self, item: T) {
        self.items.may_move();
        let link = self.items.first();
        unsafe { self.items.insert(link, item) };
    }
    pub fn push_back(&mut self, item: T) {
        self.items.may_move();
        let mut link = self.items.first();
        unsafe {
            while !(*link).is_null() {
                link = after(link);
            }
            self.items.insert(link, item);
        }
    }
    pub fn pop_front(&mut self) -> Option<T> {
        self.items.pop()
    }
    pub fn pop_back(&mut self) -> Option<T> {
        self.items.pop_last()
    }
    pub fn front(&self) -> Option<&T> {
        self.iter().next()
    }
    pub fn front_mut(&mut self) -> Option<&mut T> {
        self.items.cursor().step()
    }
    pub fn back(&self) -> Option<&T> {
        self.items.cursor().step_back().map(|item| &*item)
    }
    pub fn back_mut(&mut self) -> Option<&mut T> {
        self.items.cursor().step_back()
    }
    /// The link to the item at the index, if there is one.
    fn link(&self, mut index: usize) -> Option<Link<T>> {
        let mut link = &raw const self.items.0.head as Link<T>;
        unsafe {
            while !(*link).is_null() {
                if index == 0 {
                    return Some(link);
                }
                (link, index) = (after(link), builtin::sub(index, 1));
            }
        }
        None
    }
    pub fn get(&self, index: usize) -> Option<&T> {
        Some(unsafe { &(**self.link(index)?).item })
    }
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        Some(unsafe { &mut (**self.link(index)?).item })
    }
    pub fn insert(&mut self, index: usize, item: T) {
        if index == self.len() {
            return self.push_back(item);
        }
        self.items.may_move();
        let link = self.link(index).unwrap();
        unsafe { self.items.insert(link, item) };
    }
    pub fn remove(&mut self, index: usize) -> Option<T> {
        self.items.may_move();
        let link = self.link(index)?;
        Some(unsafe { self.items.remove(link) })
    }
    pub fn contains(&self, wanted: &T) -> bool
    where
        T: PartialEq,
    {
        self.iter().any(|item| *item == *wanted)
    }
    pub fn iter(&self) -> Iter<'_, T> {
        Iter(self.items.cursor(), PhantomData)
    }
    pub fn iter_mut(&mut self) -> IterMut<'_, T> {
        IterMut(self.items.cursor(), PhantomData)
    }
}

impl<T> Default for VecDeque<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Clone> Clone for VecDeque<T> {
    fn clone(&self) -> Self {
        Self::of(self.items.0.clone())
    }
}

impl<T: fmt::Debug> fmt::Debug for VecDeque<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = f.debug_list();
        self.iter().for_each(|item| _ = text.entry(item));
        text.finish()
    }
}

impl<T> core::ops::Index<usize> for VecDeque<T> {
    type Output = T;
    fn index(&self, index: usize) -> &T {
        self.get(index).unwrap()
    }
}

impl<T> core::ops::IndexMut<usize> for VecDeque<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        self.get_mut(index).unwrap()
    }
}

impl<T> Extend<T> for VecDeque<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        let mut items = items.into_iter();
        if builtin::has_trusted_length::<I::IntoIter>() {
            self.reserve(items.size_hint().1.unwrap());
        }
        // std asks for the hint after the first item, and again whenever the room has run out. Nothing
        // says how much there is, so a run asks once.
        let mut is_first = true;
        while let Some(item) = items.next() {
            let asks = if builtin::is_proof() {
                builtin::either()
            } else {
                core::mem::take(&mut is_first)
            };
            if asks {
                self.reserve(items.size_hint().0.saturating_add(1));
            }
            self.push_back(item)
        }
    }
}

impl<T> FromIterator<T> for VecDeque<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut queue = Self::new();
        queue.extend(items);
        queue
    }
}

iterable! {
    ['a, T] &'a VecDeque<T> => Iter<'a, T>, self => self.iter();
    ['a, T] &'a mut VecDeque<T> => IterMut<'a, T>, self => self.iter_mut();
    [T] VecDeque<T> => IntoIter<T>, self => IntoIter(self.items, PhantomData);
}
