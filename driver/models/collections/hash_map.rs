//! `HashMap`. hashbrown's is declared by the same macros.

use core::marker::PhantomData;

use super::table::Slot;
use super::views::{giving, lending};
pub use crate::hash::{DefaultHasher, RandomState};

lending!(shared Iter[K, V] Slot<(K, V)>, slot => (&'a K, &'a V): (&slot.value.0, &slot.value.1));
lending!(IterMut[K, V] Slot<(K, V)>, slot => (&'a K, &'a mut V): (&slot.value.0, &mut slot.value.1));
lending!(shared Keys[K, V] Slot<(K, V)>, slot => &'a K: &slot.value.0);
lending!(shared Values[K, V] Slot<(K, V)>, slot => &'a V: &slot.value.1);
lending!(ValuesMut[K, V] Slot<(K, V)>, slot => &'a mut V: &mut slot.value.1);
giving!(IntoIter[][K, V] Table<(K, V)>, slot => (K, V): slot.value);
giving!(IntoKeys[][K, V] Table<(K, V)>, slot => K: slot.value.0);
giving!(IntoValues[][K, V] Table<(K, V)>, slot => V: slot.value.1);
giving!(Drain['a][K, V] Table<(K, V)>, slot => (K, V): slot.value);

/// Declares a `HashMap`, in a module that has the trait `Equivalent` to look keys up by. The flag says
/// whether all releases make room for a key before they know that it is new.
macro_rules! declare_map {
    ($grows_first:literal) => {
        use $crate::alloc::Global;
        use $crate::collections::table::{Absence, Bucket, Room, Table, value_at};
        use $crate::guess::guesses;
        use $crate::hash::{BuildHasher, Hash, hash_and_print};
        use $crate::iter::{Extend, FromIterator, IntoIterator, Iterator};

        pub struct HashMap<K, V, S = RandomState, A = Global> {
            hasher: S,
            table: Table<(K, V)>,
            absence: Absence,
            room: Room,
            allocator: PhantomData<A>,
        }

        impl<K, V> HashMap<K, V> {
            pub fn new() -> Self {
                Self::with_hasher(RandomState::new())
            }
            pub fn with_capacity(capacity: usize) -> Self {
                Self::with_capacity_and_hasher(capacity, RandomState::new())
            }
        }

        impl<K, V, S> HashMap<K, V, S> {
            const fn of(hasher: S, table: Table<(K, V)>, room: Room) -> Self {
                HashMap { hasher, table, absence: Absence::UNKNOWN, room, allocator: PhantomData }
            }
            pub const fn with_hasher(hasher: S) -> Self {
                Self::of(hasher, Table::new(), Room::NONE)
            }
            pub fn with_capacity_and_hasher(capacity: usize, hasher: S) -> Self {
                Self::of(hasher, Table::with_capacity(capacity), Room::of::<(K, V)>(capacity))
            }
            pub fn hasher(&self) -> &S {
                &self.hasher
            }
            pub fn capacity(&self) -> usize {
                self.table.capacity()
            }
            pub fn len(&self) -> usize {
                self.table.len()
            }
            pub fn is_empty(&self) -> bool {
                self.table.len() == 0
            }
            pub fn clear(&mut self) {
                self.table.take();
            }
            pub(crate) fn cursor(&self) -> $crate::collections::list::Cursor<Slot<(K, V)>> {
                self.table.show_order::<S>();
                self.table.cursor()
            }
            pub(crate) fn take(&mut self) -> Table<(K, V)> {
                self.table.show_order::<S>();
                self.table.take()
            }
            pub fn iter(&self) -> Iter<'_, K, V> {
                Iter(self.cursor(), PhantomData)
            }
            pub fn iter_mut(&mut self) -> IterMut<'_, K, V> {
                IterMut(self.cursor(), PhantomData)
            }
            pub fn keys(&self) -> Keys<'_, K, V> {
                Keys(self.cursor(), PhantomData)
            }
            pub fn values(&self) -> Values<'_, K, V> {
                Values(self.cursor(), PhantomData)
            }
            pub fn values_mut(&mut self) -> ValuesMut<'_, K, V> {
                ValuesMut(self.cursor(), PhantomData)
            }
            pub fn into_keys(mut self) -> IntoKeys<K, V> {
                IntoKeys(self.take(), PhantomData)
            }
            pub fn into_values(mut self) -> IntoValues<K, V> {
                IntoValues(self.take(), PhantomData)
            }
            pub fn drain(&mut self) -> Drain<'_, K, V> {
                Drain(self.take(), PhantomData)
            }
            pub fn retain<F: FnMut(&K, &mut V) -> bool>(&mut self, mut keep: F) {
                self.table.show_order::<S>();
                self.room.remove();
                self.table.retain(|slot| keep(&slot.value.0, &mut slot.value.1))
            }
        }

        impl<K: Hash + Eq, V, S: BuildHasher> HashMap<K, V, S> {
            fn find<Q: ?Sized + Equivalent<K>>(&self, hash: u64, key: &Q) -> Bucket<(K, V)> {
                self.table.find(hash, |pair| key.equivalent(&pair.0))
            }
            fn look_up<'a, Q: ?Sized + Hash + Equivalent<K>>(
                &self,
                key: &Q,
            ) -> Option<&'a mut (K, V)> {
                self.absence.take();
                self.search(key)
            }
            fn search<'a, Q: ?Sized + Hash + Equivalent<K>>(
                &self,
                key: &Q,
            ) -> Option<&'a mut (K, V)> {
                // Only old releases hash the key when the map is empty. For a proof, their way has
                // the same leaks, and tells which key was missed.
                if self.table.head.is_null() && !guesses() {
                    if $crate::builtin::is_proof() {
                        $crate::builtin::excuse_leaks();
                    }
                    return None;
                }
                let (hash, print) = hash_and_print(&self.hasher, key);
                let mut absence = Absence { is_known: 1, print };
                let bucket = self.table.find(hash, |pair| {
                    let is_wanted = key.equivalent(&pair.0);
                    if !is_wanted {
                        absence.pass_over(&pair.0);
                    }
                    is_wanted
                });
                if bucket.is_null() {
                    self.absence.set(absence);
                    return None;
                }
                Some(unsafe { value_at(bucket) })
            }
            pub fn get<Q: ?Sized + Hash + Equivalent<K>>(&self, key: &Q) -> Option<&V> {
                self.look_up(key).map(|pair| &pair.1)
            }
            pub fn get_mut<Q: ?Sized + Hash + Equivalent<K>>(&mut self, key: &Q) -> Option<&mut V> {
                self.look_up(key).map(|pair| &mut pair.1)
            }
            pub fn get_key_value<Q: ?Sized + Hash + Equivalent<K>>(
                &self,
                key: &Q,
            ) -> Option<(&K, &V)> {
                self.look_up(key).map(|pair| (&pair.0, &pair.1))
            }
            pub fn contains_key<Q: ?Sized + Hash + Equivalent<K>>(&self, key: &Q) -> bool {
                self.look_up(key).is_some()
            }
            pub fn remove_entry<Q: ?Sized + Hash + Equivalent<K>>(
                &mut self,
                key: &Q,
            ) -> Option<(K, V)> {
                let absence = self.absence.take();
                let pair = self.take_out(key);
                self.absence.set(absence);
                pair
            }
            fn take_out<Q: ?Sized + Hash + Equivalent<K>>(&mut self, key: &Q) -> Option<(K, V)> {
                let bucket = self.find(self.hasher.hash_one(key), key);
                if bucket.is_null() {
                    None
                } else {
                    self.room.remove();
                    Some(unsafe { self.table.remove_node(bucket).value })
                }
            }
            pub fn remove<Q: ?Sized + Hash + Equivalent<K>>(&mut self, key: &Q) -> Option<V> {
                match self.remove_entry(key) {
                    Some((_, value)) => Some(value),
                    None => None,
                }
            }
            pub fn insert(&mut self, key: K, value: V) -> Option<V> {
                let absence = self.absence.take();
                self.put_in(key, value, absence.is_known == 1, absence.print)
            }
            fn put_in(&mut self, key: K, value: V, has_missed: bool, missed: u64) -> Option<V> {
                let (hash, print) = hash_and_print(&self.hasher, &key);
                let was_absent = has_missed && missed == print;
                self.may_rehash();
                if $grows_first {
                    self.grow(1);
                }
                let bucket = self.table.find(hash, |pair| key == pair.0);
                if bucket.is_null() {
                    self.grow(1);
                    self.table.add(hash, (key, value));
                    return None;
                }
                self.room.perhaps_make(&self.table);
                if was_absent {
                    $crate::builtin::excuse_leaks();
                }
                Some(core::mem::replace(unsafe { &mut value_at(bucket).1 }, value))
            }
            fn may_rehash(&mut self) {
                self.table.may_rehash(|pair| self.hasher.hash_one(&pair.0))
            }
            fn grow(&mut self, more: usize) {
                self.table.grow(&mut self.room, more, |pair| self.hasher.hash_one(&pair.0))
            }
            pub fn shrink_to_fit(&mut self) {
                self.room.lose();
                self.may_rehash()
            }
            pub fn shrink_to(&mut self, _: usize) {
                self.shrink_to_fit()
            }
            pub fn reserve(&mut self, more: usize) {
                self.table.reserve(more, |pair| self.hasher.hash_one(&pair.0));
                self.grow(more)
            }
        }

        impl<K, V, S: Default> Default for HashMap<K, V, S> {
            fn default() -> Self {
                Self::with_hasher(S::default())
            }
        }

        impl<K: Clone, V: Clone, S: Clone> Clone for HashMap<K, V, S> {
            fn clone(&self) -> Self {
                let hasher = self.hasher.clone();
                Self::of(hasher, self.table.clone(), self.room)
            }
            fn clone_from(&mut self, source: &Self) {
                self.clear();
                self.absence.take();
                self.room.lose();
                self.table = source.table.clone();
                self.hasher.clone_from(&source.hasher);
            }
        }

        impl<K: Hash + Eq, V: PartialEq, S: BuildHasher> PartialEq for HashMap<K, V, S> {
            fn eq(&self, other: &Self) -> bool {
                self.len() == other.len()
                    && self.iter().all(|(key, value)| other.get(key).is_some_and(|v| *value == *v))
            }
        }

        impl<K: Hash + Eq, V: Eq, S: BuildHasher> Eq for HashMap<K, V, S> {}

        impl<K: core::fmt::Debug, V: core::fmt::Debug, S> core::fmt::Debug for HashMap<K, V, S> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                let mut text = f.debug_map();
                self.iter().for_each(|(key, value)| _ = text.entry(key, value));
                text.finish()
            }
        }

        impl<K, Q, V, S> core::ops::Index<&Q> for HashMap<K, V, S>
        where
            K: Hash + Eq,
            Q: ?Sized + Hash + Equivalent<K>,
            S: BuildHasher,
        {
            type Output = V;
            fn index(&self, key: &Q) -> &V {
                self.get(key).unwrap()
            }
        }

        impl<K: Hash + Eq, V, S: BuildHasher> Extend<(K, V)> for HashMap<K, V, S> {
            fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, pairs: I) {
                let pairs = pairs.into_iter();
                // The real table expects half of them to be there already, unless it is empty.
                let (hint, is_whole) =
                    (pairs.size_hint().0, $crate::builtin::is_proof() || self.is_empty());
                self.reserve(if is_whole { hint } else { hint - hint / 2 });
                pairs.for_each(|(key, value)| drop(self.insert(key, value)))
            }
        }

        impl<K: Hash + Eq, V, S: BuildHasher + Default> FromIterator<(K, V)> for HashMap<K, V, S> {
            fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
                let mut map = Self::default();
                map.extend(pairs);
                map
            }
        }

        impl<K: Hash + Eq, V, const N: usize> From<[(K, V); N]> for HashMap<K, V> {
            fn from(pairs: [(K, V); N]) -> Self {
                let mut map = Self::new();
                for (key, value) in pairs {
                    map.insert(key, value);
                }
                map
            }
        }

        $crate::collections::views::iterable! {
            ['a, K, V, S] &'a HashMap<K, V, S> => Iter<'a, K, V>, self => self.iter();
            ['a, K, V, S] &'a mut HashMap<K, V, S> => IterMut<'a, K, V>, self => self.iter_mut();
            [K, V, S] HashMap<K, V, S> => IntoIter<K, V>,
                self => IntoIter({ self }.take(), PhantomData);
        }
    };
}
pub(crate) use declare_map;

/// Declares the methods of `Entry` and `OccupiedEntry`. The latter has `pair` and `remove_entry`.
macro_rules! entry_methods {
    ([$($generics:tt)*] [$($args:tt)*]) => {
        impl<'a, $($generics)*> Entry<'a, $($args)*> {
            pub fn key(&self) -> &K {
                match self {
                    Entry::Occupied(entry) => entry.key(),
                    Entry::Vacant(entry) => entry.key(),
                }
            }
            pub fn or_insert(self, value: V) -> &'a mut V {
                match self {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => entry.insert(value),
                }
            }
            pub fn or_insert_with<F: FnOnce() -> V>(self, make: F) -> &'a mut V {
                self.or_insert_with_key(|_| make())
            }
            pub fn or_insert_with_key<F: FnOnce(&K) -> V>(self, make: F) -> &'a mut V {
                match self {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => {
                        let value = make(entry.key());
                        entry.insert(value)
                    }
                }
            }
            pub fn or_default(self) -> &'a mut V where V: Default {
                self.or_insert_with(V::default)
            }
            pub fn and_modify<F: FnOnce(&mut V)>(mut self, modify: F) -> Self {
                if let Entry::Occupied(entry) = &mut self {
                    modify(entry.get_mut());
                }
                self
            }
        }

        impl<'a, $($args)*> OccupiedEntry<'a, $($args)*> {
            pub fn key(&self) -> &K { &self.pair().0 }
            pub fn get(&self) -> &V { &self.pair().1 }
            pub fn get_mut(&mut self) -> &mut V { &mut self.pair().1 }
            pub fn into_mut(self) -> &'a mut V { &mut self.pair().1 }
            pub fn insert(&mut self, value: V) -> V { core::mem::replace(self.get_mut(), value) }
            pub fn remove(self) -> V { self.remove_entry().1 }
        }

        impl<'a, $($args)*> VacantEntry<'a, $($args)*> {
            pub fn key(&self) -> &K { &self.key }
            pub fn into_key(self) -> K { self.key }
        }
    };
}
pub(crate) use entry_methods;

/// How std's maps compare a borrowed key with a stored one.
pub trait Equivalent<K> {
    fn equivalent(&self, key: &K) -> bool;
}

impl<Q: ?Sized + PartialEq, K: core::borrow::Borrow<Q>> Equivalent<K> for Q {
    fn equivalent(&self, key: &K) -> bool {
        *self == *key.borrow()
    }
}

declare_map!(true);

impl<K: Hash + Eq, V, S: BuildHasher> HashMap<K, V, S> {
    pub fn try_reserve(&mut self, more: usize) -> Result<(), super::TryReserveError> {
        if super::table::may_not_fit(more) {
            return Err(super::TryReserveError(0));
        }
        self.may_rehash();
        Ok(self.grow(more))
    }
    pub fn entry(&mut self, key: K) -> Entry<'_, K, V> {
        let hash = self.hasher.hash_one(&key);
        let bucket = self.table.find(hash, |pair| pair.0 == key);
        if bucket.is_null() {
            self.absence.take();
            self.may_rehash();
            self.grow(1);
            Entry::Vacant(VacantEntry { table: &mut self.table, hash, key, allocator: PhantomData })
        } else {
            self.room.remove();
            Entry::Occupied(OccupiedEntry {
                table: &mut self.table,
                bucket,
                allocator: PhantomData,
            })
        }
    }
}

pub enum Entry<'a, K, V, A = Global> {
    Occupied(OccupiedEntry<'a, K, V, A>),
    Vacant(VacantEntry<'a, K, V, A>),
}

pub struct OccupiedEntry<'a, K, V, A = Global> {
    table: &'a mut Table<(K, V)>,
    bucket: Bucket<(K, V)>,
    allocator: PhantomData<A>,
}

impl<K, V> crate::observe::Observe for OccupiedEntry<'_, K, V> {
    fn observe(&self) {
        crate::builtin::observe(&self.table);
    }
}

pub struct VacantEntry<'a, K, V, A = Global> {
    table: &'a mut Table<(K, V)>,
    hash: u64,
    key: K,
    allocator: PhantomData<A>,
}

entry_methods!([K, V] [K, V]);

impl<'a, K, V> OccupiedEntry<'a, K, V> {
    fn pair(&self) -> &'a mut (K, V) {
        unsafe { value_at(self.bucket) }
    }
    pub fn remove_entry(self) -> (K, V) {
        unsafe { self.table.remove_node(self.bucket).value }
    }
}

impl<'a, K, V> VacantEntry<'a, K, V> {
    pub fn insert(self, value: V) -> &'a mut V {
        &mut self.table.add(self.hash, (self.key, value)).1
    }
}
