//! `HashSet`, as a map to `()`. hashbrown's is declared by the same macro.

use core::marker::PhantomData;

use super::hash_map::{Equivalent, HashMap};
use super::table::{Slot, Table};
use super::views::{giving, lending};

lending!(shared Iter[T] Slot<(T, ())>, slot => &'a T: &slot.value.0);
giving!(IntoIter[][T] Table<(T, ())>, slot => T: slot.value.0);
giving!(Drain['a][T] Table<(T, ())>, slot => T: slot.value.0);

/// Declares a `HashSet`, in a module that has a `HashMap` and its `Equivalent`.
macro_rules! declare_set {
    () => {
        use $crate::hash::{BuildHasher, Hash};
        use $crate::iter::{Extend, FromIterator, IntoIterator, Iterator};

        pub struct HashSet<T, S = $crate::hash::RandomState, A = $crate::alloc::Global> {
            map: HashMap<T, (), S, A>,
        }

        impl<T> HashSet<T> {
            pub fn new() -> Self {
                HashSet { map: HashMap::new() }
            }
            pub fn with_capacity(capacity: usize) -> Self {
                HashSet { map: HashMap::with_capacity(capacity) }
            }
        }

        impl<T, S> HashSet<T, S> {
            pub const fn with_hasher(hasher: S) -> Self {
                HashSet { map: HashMap::with_hasher(hasher) }
            }
            pub fn with_capacity_and_hasher(capacity: usize, hasher: S) -> Self {
                HashSet { map: HashMap::with_capacity_and_hasher(capacity, hasher) }
            }
            pub fn hasher(&self) -> &S {
                self.map.hasher()
            }
            pub fn capacity(&self) -> usize {
                self.map.capacity()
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
                Iter(self.map.cursor(), PhantomData)
            }
            pub fn drain(&mut self) -> Drain<'_, T> {
                Drain(self.map.take(), PhantomData)
            }
            pub fn retain<F: FnMut(&T) -> bool>(&mut self, mut keep: F) {
                self.map.retain(|item, _| keep(item))
            }
        }

        impl<T: Hash + Eq, S: BuildHasher> HashSet<T, S> {
            pub fn insert(&mut self, item: T) -> bool {
                self.map.insert(item, ()).is_none()
            }
            pub fn contains<Q: ?Sized + Hash + Equivalent<T>>(&self, item: &Q) -> bool {
                self.map.contains_key(item)
            }
            pub fn get<Q: ?Sized + Hash + Equivalent<T>>(&self, item: &Q) -> Option<&T> {
                self.map.get_key_value(item).map(|pair| pair.0)
            }
            pub fn remove<Q: ?Sized + Hash + Equivalent<T>>(&mut self, item: &Q) -> bool {
                self.map.remove(item).is_some()
            }
            pub fn take<Q: ?Sized + Hash + Equivalent<T>>(&mut self, item: &Q) -> Option<T> {
                self.map.remove_entry(item).map(|pair| pair.0)
            }
            pub fn reserve(&mut self, more: usize) {
                self.map.reserve(more)
            }
            pub fn shrink_to_fit(&mut self) {
                self.map.shrink_to_fit()
            }
        }

        impl<T, S: Default> Default for HashSet<T, S> {
            fn default() -> Self {
                HashSet { map: HashMap::default() }
            }
        }

        impl<T: Clone, S: Clone> Clone for HashSet<T, S> {
            fn clone(&self) -> Self {
                HashSet { map: self.map.clone() }
            }
            fn clone_from(&mut self, source: &Self) {
                self.map.clone_from(&source.map)
            }
        }

        impl<T: Hash + Eq, S: BuildHasher> PartialEq for HashSet<T, S> {
            fn eq(&self, other: &Self) -> bool {
                self.map == other.map
            }
        }

        impl<T: Hash + Eq, S: BuildHasher> Eq for HashSet<T, S> {}

        impl<T: core::fmt::Debug, S> core::fmt::Debug for HashSet<T, S> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Debug::fmt(&self.map, f)
            }
        }

        impl<T: Hash + Eq, S: BuildHasher> Extend<T> for HashSet<T, S> {
            fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
                self.map.extend(items.into_iter().map(|item| (item, ())))
            }
        }

        impl<T: Hash + Eq, S: BuildHasher + Default> FromIterator<T> for HashSet<T, S> {
            fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
                let mut set = Self::default();
                set.extend(items);
                set
            }
        }

        $crate::collections::views::iterable! {
            ['a, T, S] &'a HashSet<T, S> => Iter<'a, T>, self => self.iter();
            [T, S] HashSet<T, S> => IntoIter<T>, self => IntoIter({ self }.map.take(), PhantomData);
        }
    };
}
pub(crate) use declare_set;

declare_set!();
