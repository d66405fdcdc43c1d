//! `BTreeSet`, as a map to `()`.

use core::borrow::Borrow;
use core::marker::PhantomData;

use super::BTreeMap;
use super::list::Thorough;
use super::views::{giving, iterable, lending, reversible, sorted};
use crate::iter::{Extend, IntoIterator, Iterator};

lending!(shared Iter[T] (T, ()), pair => &'a T: &pair.0, sorted!(););
giving!(IntoIter[][T] Thorough<(T, ())>, pair => T: pair.0);

reversible! {
    ['a, T] Iter<'a, T>, step_back pair => &pair.0;
    [T] IntoIter<T>, pop_last pair => pair.0;
}

pub struct BTreeSet<T, A = crate::alloc::Global> {
    map: BTreeMap<T, (), A>,
}

impl<T> BTreeSet<T> {
    pub const fn new() -> Self {
        BTreeSet { map: BTreeMap::new() }
    }
    pub fn len(&self) -> usize {
        self.map.len()
    }
    pub fn is_empty(&self) -> bool {
        self.map.is_empty()
    }
    pub fn clear(&mut self) {
        self.map.clear()
    }
    pub fn iter(&self) -> Iter<'_, T> {
        Iter(self.map.pairs.cursor(), PhantomData)
    }
    pub fn first(&self) -> Option<&T> {
        self.map.first_key_value().map(|pair| pair.0)
    }
    pub fn last(&self) -> Option<&T> {
        self.map.last_key_value().map(|pair| pair.0)
    }
    pub fn pop_first(&mut self) -> Option<T> {
        self.map.pop_first().map(|pair| pair.0)
    }
    pub fn pop_last(&mut self) -> Option<T> {
        self.map.pop_last().map(|pair| pair.0)
    }
    pub fn insert(&mut self, item: T) -> bool
    where
        T: Ord,
    {
        self.map.insert(item, ()).is_none()
    }
    pub fn contains<Q: ?Sized + Ord>(&self, item: &Q) -> bool
    where
        T: Borrow<Q>,
    {
        self.map.contains_key(item)
    }
    pub fn take<Q: ?Sized + Ord>(&mut self, item: &Q) -> Option<T>
    where
        T: Borrow<Q>,
    {
        self.map.remove_entry(item).map(|pair| pair.0)
    }
    pub fn remove<Q: ?Sized + Ord>(&mut self, item: &Q) -> bool
    where
        T: Borrow<Q>,
    {
        self.map.remove(item).is_some()
    }
}

impl<T> Default for BTreeSet<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Clone> Clone for BTreeSet<T> {
    fn clone(&self) -> Self {
        BTreeSet { map: self.map.clone() }
    }
}

impl<T: core::fmt::Debug> core::fmt::Debug for BTreeSet<T> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        core::fmt::Debug::fmt(&self.map, f)
    }
}

impl<T: Ord> Extend<T> for BTreeSet<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| _ = self.insert(item))
    }
}

iterable! {
    ['a, T] &'a BTreeSet<T> => Iter<'a, T>, self => self.iter();
    [T] BTreeSet<T> => IntoIter<T>, self => IntoIter(self.map.pairs, PhantomData);
}
