//! The hashbrown crate, from 0.1 on, where it is a dependency.

pub use self::hash_map::HashMap;
pub use self::hash_set::HashSet;
pub use self::hash_table::HashTable;
pub use self::{hash_map as map, hash_set as set, hash_table as table};
pub use crate::hash::{DefaultHasher, RandomState as DefaultHashBuilder};

/// Where 0.1 declares its default.
pub mod fx {
    pub use crate::hash::RandomState as FxHashBuilder;
}

/// Also the trait of the crate `equivalent`, which hashbrown may re-export.
pub trait Equivalent<K: ?Sized> {
    fn equivalent(&self, key: &K) -> bool;
}

impl<Q: ?Sized + Eq, K: ?Sized + core::borrow::Borrow<Q>> Equivalent<K> for Q {
    fn equivalent(&self, key: &K) -> bool {
        *self == *key.borrow()
    }
}

#[derive(Clone)]
pub enum TryReserveError {
    CapacityOverflow,
    AllocError { layout: core::alloc::Layout },
}

fn try_to_fit(more: usize) -> Result<(), TryReserveError> {
    if !crate::collections::table::may_not_fit(more) {
        Ok(())
    } else if crate::builtin::either() {
        Err(TryReserveError::CapacityOverflow)
    } else {
        Err(TryReserveError::AllocError { layout: crate::builtin::any() })
    }
}

pub mod hash_map {
    use core::marker::PhantomData;

    pub use super::DefaultHashBuilder;
    use super::Equivalent;
    pub use crate::collections::hash_map::{
        Drain, IntoIter, IntoKeys, IntoValues, Iter, IterMut, Keys, Values, ValuesMut,
    };
    use crate::collections::hash_map::{RandomState, declare_map, entry_methods};
    use crate::collections::table::Slot;

    declare_map!(false);

    impl<K: Hash + Eq, V, S: BuildHasher> HashMap<K, V, S> {
        pub fn try_reserve(&mut self, more: usize) -> Result<(), super::TryReserveError> {
            super::try_to_fit(more)?;
            self.may_rehash();
            Ok(self.grow(more))
        }
        pub fn entry(&mut self, key: K) -> Entry<'_, K, V, S> {
            let hash = self.hasher.hash_one(&key);
            // Some releases make room here, and others when the entry is filled.
            self.may_rehash();
            let room = self.room;
            self.room.perhaps_make(&self.table);
            let bucket = self.table.find(hash, |pair| key == pair.0);
            if bucket.is_null() {
                Entry::Vacant(VacantEntry { map: self, hash, key, room })
            } else {
                Entry::Occupied(OccupiedEntry { map: self, bucket })
            }
        }
    }

    pub enum Entry<'a, K, V, S, A = Global> {
        Occupied(OccupiedEntry<'a, K, V, S, A>),
        Vacant(VacantEntry<'a, K, V, S, A>),
    }

    pub struct OccupiedEntry<'a, K, V, S = RandomState, A = Global> {
        map: &'a mut HashMap<K, V, S, A>,
        bucket: Bucket<(K, V)>,
    }

    impl<K, V, S> crate::observe::Observe for OccupiedEntry<'_, K, V, S> {
        fn observe(&self) {
            crate::builtin::observe(&self.map);
        }
    }

    pub struct VacantEntry<'a, K, V, S = RandomState, A = Global> {
        map: &'a mut HashMap<K, V, S, A>,
        hash: u64,
        key: K,
        /// As it was before the lookup. Once the entry is filled, all releases agree again.
        room: Room,
    }

    entry_methods!([K: Hash + Eq, V, S: BuildHasher] [K, V, S]);

    impl<'a, K, V, S> OccupiedEntry<'a, K, V, S> {
        fn pair(&self) -> &'a mut (K, V) {
            unsafe { value_at(self.bucket) }
        }
        pub fn remove_entry(self) -> (K, V) {
            self.map.room.remove();
            unsafe { self.map.table.remove_node(self.bucket).value }
        }
    }

    impl<'a, K: Hash + Eq, V, S: BuildHasher> VacantEntry<'a, K, V, S> {
        pub fn insert(self, value: V) -> &'a mut V {
            self.map.absence.take();
            self.map.may_rehash();
            self.map.room = self.room;
            self.map.grow(1);
            &mut self.map.table.add(self.hash, (self.key, value)).1
        }
    }
}

pub mod hash_set {
    use core::marker::PhantomData;

    use super::{Equivalent, HashMap};
    pub use crate::collections::hash_set::{Drain, IntoIter, Iter};

    crate::collections::hash_set::declare_set!();
}

pub mod hash_table {
    use core::marker::PhantomData;

    use crate::alloc::Global;
    use crate::collections::table::{Bucket, Room, Slot, Table, value_at};
    use crate::collections::views::{giving, iterable, lending};

    lending!(shared Iter[T] Slot<T>, slot => &'a T: &slot.value);
    lending!(IterMut[T] Slot<T>, slot => &'a mut T: &mut slot.value);
    giving!(IntoIter[][T] Table<T>, slot => T: slot.value);
    giving!(Drain['a][T] Table<T>, slot => T: slot.value);

    #[derive(Clone)]
    pub struct HashTable<T, A = Global> {
        table: Table<T>,
        room: Room,
        allocator: PhantomData<A>,
    }

    impl<T> HashTable<T> {
        pub const fn new() -> Self {
            HashTable { table: Table::new(), room: Room::NONE, allocator: PhantomData }
        }
        pub fn with_capacity(capacity: usize) -> Self {
            let (table, room) = (Table::with_capacity(capacity), Room::of::<T>(capacity));
            HashTable { table, room, allocator: PhantomData }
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
        pub fn find(&self, hash: u64, is_wanted: impl FnMut(&T) -> bool) -> Option<&T> {
            let bucket = self.table.find(hash, is_wanted);
            if bucket.is_null() { None } else { Some(unsafe { value_at(bucket) }) }
        }
        pub fn find_mut(&mut self, hash: u64, is_wanted: impl FnMut(&T) -> bool) -> Option<&mut T> {
            let bucket = self.table.find(hash, is_wanted);
            if bucket.is_null() { None } else { Some(unsafe { value_at(bucket) }) }
        }
        pub fn find_entry(
            &mut self,
            hash: u64,
            is_wanted: impl FnMut(&T) -> bool,
        ) -> Result<OccupiedEntry<'_, T>, AbsentEntry<'_, T>> {
            let bucket = self.table.find(hash, is_wanted);
            if bucket.is_null() {
                Err(AbsentEntry { owner: self })
            } else {
                Ok(OccupiedEntry { owner: self, bucket })
            }
        }
        pub fn entry(
            &mut self,
            hash: u64,
            is_wanted: impl FnMut(&T) -> bool,
            hasher: impl Fn(&T) -> u64,
        ) -> Entry<'_, T> {
            self.table.may_rehash(&hasher);
            self.table.grow(&mut self.room, 1, hasher);
            match self.find_entry(hash, is_wanted) {
                Ok(entry) => Entry::Occupied(entry),
                Err(AbsentEntry { owner }) => Entry::Vacant(VacantEntry { owner, hash }),
            }
        }
        pub fn insert_unique(
            &mut self,
            hash: u64,
            value: T,
            hasher: impl Fn(&T) -> u64,
        ) -> OccupiedEntry<'_, T> {
            self.table.may_rehash(&hasher);
            self.table.grow(&mut self.room, 1, hasher);
            VacantEntry { owner: self, hash }.insert(value)
        }
        pub fn reserve(&mut self, more: usize, hasher: impl Fn(&T) -> u64) {
            self.table.reserve(more, &hasher);
            self.table.grow(&mut self.room, more, hasher)
        }
        pub fn try_reserve(
            &mut self,
            more: usize,
            hasher: impl Fn(&T) -> u64,
        ) -> Result<(), super::TryReserveError> {
            super::try_to_fit(more)?;
            self.table.may_rehash(&hasher);
            Ok(self.table.grow(&mut self.room, more, hasher))
        }
        pub fn shrink_to_fit(&mut self, hasher: impl Fn(&T) -> u64) {
            self.room.lose();
            self.table.may_rehash(hasher)
        }
        pub fn shrink_to(&mut self, _: usize, hasher: impl Fn(&T) -> u64) {
            self.room.lose();
            self.table.may_rehash(hasher)
        }
        /// Where the hashes come from is not known, so no order is sure to be possible.
        fn in_order(&self) -> &Table<T> {
            self.table.show_order::<()>();
            &self.table
        }
        pub fn iter(&self) -> Iter<'_, T> {
            Iter(self.in_order().cursor(), PhantomData)
        }
        pub fn iter_mut(&mut self) -> IterMut<'_, T> {
            IterMut(self.in_order().cursor(), PhantomData)
        }
        pub fn drain(&mut self) -> Drain<'_, T> {
            self.in_order();
            Drain(self.table.take(), PhantomData)
        }
        pub fn retain(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
            self.in_order();
            self.room.remove();
            self.table.retain(|slot| keep(&mut slot.value))
        }
    }

    impl<T> Default for HashTable<T> {
        fn default() -> Self {
            Self::new()
        }
    }

    iterable! {
        ['a, T] &'a HashTable<T> => Iter<'a, T>, self => self.iter();
        ['a, T] &'a mut HashTable<T> => IterMut<'a, T>, self => self.iter_mut();
        [T] HashTable<T> => IntoIter<T>, self => IntoIter({ self }.drain().0, PhantomData);
    }

    pub enum Entry<'a, T, A = Global> {
        Occupied(OccupiedEntry<'a, T, A>),
        Vacant(VacantEntry<'a, T, A>),
    }

    impl<'a, T> Entry<'a, T> {
        pub fn or_insert(self, value: T) -> OccupiedEntry<'a, T> {
            self.or_insert_with(|| value)
        }
        pub fn or_insert_with(self, make: impl FnOnce() -> T) -> OccupiedEntry<'a, T> {
            match self {
                Entry::Occupied(entry) => entry,
                Entry::Vacant(entry) => entry.insert(make()),
            }
        }
    }

    pub struct OccupiedEntry<'a, T, A = Global> {
        owner: &'a mut HashTable<T, A>,
        bucket: Bucket<T>,
    }

    impl<'a, T> OccupiedEntry<'a, T> {
        pub fn get(&self) -> &T {
            unsafe { value_at(self.bucket) }
        }
        pub fn get_mut(&mut self) -> &mut T {
            unsafe { value_at(self.bucket) }
        }
        pub fn into_mut(self) -> &'a mut T {
            unsafe { value_at(self.bucket) }
        }
        pub fn into_table(self) -> &'a mut HashTable<T> {
            self.owner
        }
        pub fn remove(self) -> (T, VacantEntry<'a, T>) {
            self.owner.room.remove();
            let Slot { hash, value } = unsafe { self.owner.table.remove_node(self.bucket) };
            (value, VacantEntry { owner: self.owner, hash })
        }
    }

    impl<T> crate::observe::Observe for OccupiedEntry<'_, T> {
        fn observe(&self) {
            crate::builtin::observe(&self.owner);
        }
    }

    pub struct VacantEntry<'a, T, A = Global> {
        owner: &'a mut HashTable<T, A>,
        hash: u64,
    }

    impl<'a, T> VacantEntry<'a, T> {
        pub fn insert(self, value: T) -> OccupiedEntry<'a, T> {
            let bucket = self.owner.table.add_bucket(self.hash, value);
            OccupiedEntry { owner: self.owner, bucket }
        }
        pub fn into_table(self) -> &'a mut HashTable<T> {
            self.owner
        }
    }

    pub struct AbsentEntry<'a, T, A = Global> {
        owner: &'a mut HashTable<T, A>,
    }

    impl<T> core::fmt::Debug for AbsentEntry<'_, T> {
        fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
            f.write_str("AbsentEntry")
        }
    }

    impl<'a, T> AbsentEntry<'a, T> {
        pub fn into_table(self) -> &'a mut HashTable<T> {
            self.owner
        }
    }
}
