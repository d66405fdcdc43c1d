//! `BTreeMap`, as a sorted list. A proof also covers a search that skips any keys, and entries that
//! move whenever one is added or removed.

use core::borrow::Borrow;
use core::cmp::Ordering;
use core::fmt;
use core::marker::PhantomData;

use super::hash_map::entry_methods;
use super::list::{Link, List, Thorough, after};
use super::views::{giving, iterable, lending, reversible, sorted};
use crate::alloc::Global;
use crate::guess::guesses;
use crate::iter::{Extend, IntoIterator, Iterator};

lending!(shared Iter[K, V] (K, V), pair => (&'a K, &'a V): (&pair.0, &pair.1), sorted!(););
lending!(IterMut[K, V] (K, V), pair => (&'a K, &'a mut V): (&pair.0, &mut pair.1), sorted!(););
lending!(shared Keys[K, V] (K, V), pair => &'a K: &pair.0, sorted!(););
lending!(shared Values[K, V] (K, V), pair => &'a V: &pair.1);
lending!(ValuesMut[K, V] (K, V), pair => &'a mut V: &mut pair.1);
giving!(IntoIter[][K, V] Thorough<(K, V)>, pair => (K, V): pair);

reversible! {
    ['a, K, V] Iter<'a, K, V>, step_back pair => (&pair.0, &pair.1);
    ['a, K, V] IterMut<'a, K, V>, step_back pair => (&pair.0, &mut pair.1);
    ['a, K, V] Keys<'a, K, V>, step_back pair => &pair.0;
    ['a, K, V] Values<'a, K, V>, step_back pair => &pair.1;
    ['a, K, V] ValuesMut<'a, K, V>, step_back pair => &mut pair.1;
    [K, V] IntoIter<K, V>, pop_last pair => pair;
}

pub struct BTreeMap<K, V, A = Global> {
    pub(super) pairs: Thorough<(K, V)>,
    /// It gives the size of the real type.
    unused: core::mem::MaybeUninit<[usize; 2]>,
    allocator: PhantomData<A>,
}

impl<K, V> BTreeMap<K, V> {
    pub const fn new() -> Self {
        BTreeMap {
            pairs: Thorough(List::new()),
            unused: crate::builtin::uninit(),
            allocator: PhantomData,
        }
    }
    pub fn len(&self) -> usize {
        self.pairs.len()
    }
    pub fn is_empty(&self) -> bool {
        self.pairs.len() == 0
    }
    pub fn clear(&mut self) {
        Thorough(self.pairs.take());
    }
    pub fn iter(&self) -> Iter<'_, K, V> {
        Iter(self.pairs.cursor(), PhantomData)
    }
    pub fn iter_mut(&mut self) -> IterMut<'_, K, V> {
        IterMut(self.pairs.cursor(), PhantomData)
    }
    pub fn keys(&self) -> Keys<'_, K, V> {
        Keys(self.pairs.cursor(), PhantomData)
    }
    pub fn values(&self) -> Values<'_, K, V> {
        Values(self.pairs.cursor(), PhantomData)
    }
    pub fn values_mut(&mut self) -> ValuesMut<'_, K, V> {
        ValuesMut(self.pairs.cursor(), PhantomData)
    }
    pub fn first_key_value(&self) -> Option<(&K, &V)> {
        self.iter().next()
    }
    pub fn last_key_value(&self) -> Option<(&K, &V)> {
        self.pairs.cursor().step_back().map(|pair| (&pair.0, &pair.1))
    }
    pub fn pop_first(&mut self) -> Option<(K, V)> {
        self.pairs.may_move();
        self.pairs.pop()
    }
    pub fn pop_last(&mut self) -> Option<(K, V)> {
        self.pairs.may_move();
        self.pairs.pop_last()
    }
    /// The link to the key, or else to its place.
    fn search<Q: ?Sized + Ord>(&self, key: &Q) -> Result<Link<(K, V)>, Link<(K, V)>>
    where
        K: Borrow<Q>,
    {
        let mut link = &raw const self.pairs.0.head as Link<(K, V)>;
        unsafe {
            while !(*link).is_null() {
                if !guesses() {
                    match Ord::cmp(key, (**link).item.0.borrow()) {
                        Ordering::Less => break,
                        Ordering::Equal => return Ok(link),
                        Ordering::Greater => {}
                    }
                }
                link = after(link);
            }
        }
        Err(link)
    }
    pub fn get_key_value<Q: ?Sized + Ord>(&self, key: &Q) -> Option<(&K, &V)>
    where
        K: Borrow<Q>,
    {
        let pair = unsafe { &(**self.search(key).ok()?).item };
        Some((&pair.0, &pair.1))
    }
    pub fn get<Q: ?Sized + Ord>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.get_key_value(key).map(|pair| pair.1)
    }
    pub fn get_mut<Q: ?Sized + Ord>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        Some(unsafe { &mut (**self.search(key).ok()?).item.1 })
    }
    pub fn contains_key<Q: ?Sized + Ord>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.search(key).is_ok()
    }
    pub fn remove_entry<Q: ?Sized + Ord>(&mut self, key: &Q) -> Option<(K, V)>
    where
        K: Borrow<Q>,
    {
        let link = self.search(key).ok()?;
        Some(OccupiedEntry { map: self, link }.remove_entry())
    }
    pub fn remove<Q: ?Sized + Ord>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.remove_entry(key).map(|(_, value)| value)
    }
}

impl<K: Ord, V> BTreeMap<K, V> {
    pub fn entry(&mut self, key: K) -> Entry<'_, K, V> {
        match self.search(&key) {
            Ok(link) => Entry::Occupied(OccupiedEntry { map: self, link }),
            Err(link) => Entry::Vacant(VacantEntry { map: self, link, key }),
        }
    }
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        match self.entry(key) {
            Entry::Occupied(mut entry) => Some(entry.insert(value)),
            Entry::Vacant(entry) => {
                entry.insert(value);
                None
            }
        }
    }
}

impl<K, V> Default for BTreeMap<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Clone, V: Clone> Clone for BTreeMap<K, V> {
    fn clone(&self) -> Self {
        BTreeMap {
            pairs: Thorough(self.pairs.0.clone()),
            unused: crate::builtin::uninit(),
            allocator: PhantomData,
        }
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for BTreeMap<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = f.debug_map();
        self.iter().for_each(|(key, value)| _ = text.entry(key, value));
        text.finish()
    }
}

impl<K: Borrow<Q>, Q: ?Sized + Ord, V> core::ops::Index<&Q> for BTreeMap<K, V> {
    type Output = V;
    fn index(&self, key: &Q) -> &V {
        self.get(key).unwrap()
    }
}

impl<K: Ord, V> Extend<(K, V)> for BTreeMap<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, pairs: I) {
        pairs.into_iter().for_each(|(key, value)| drop(self.insert(key, value)))
    }
}

iterable! {
    ['a, K, V] &'a BTreeMap<K, V> => Iter<'a, K, V>, self => self.iter();
    ['a, K, V] &'a mut BTreeMap<K, V> => IterMut<'a, K, V>, self => self.iter_mut();
    [K, V] BTreeMap<K, V> => IntoIter<K, V>, self => IntoIter(self.pairs, PhantomData);
}

pub enum Entry<'a, K, V, A = Global> {
    Vacant(VacantEntry<'a, K, V, A>),
    Occupied(OccupiedEntry<'a, K, V, A>),
}

pub struct OccupiedEntry<'a, K, V, A = Global> {
    map: &'a mut BTreeMap<K, V, A>,
    link: Link<(K, V)>,
}

pub struct VacantEntry<'a, K, V, A = Global> {
    map: &'a mut BTreeMap<K, V, A>,
    link: Link<(K, V)>,
    key: K,
}

impl<K, V> crate::observe::Observe for OccupiedEntry<'_, K, V> {
    fn observe(&self) {
        crate::builtin::observe(&self.map);
    }
}

impl<K, V> crate::observe::Observe for VacantEntry<'_, K, V> {
    fn observe(&self) {
        crate::builtin::observe(&self.map);
        crate::builtin::observe(&self.key);
    }
}

entry_methods!([K, V][K, V]);

impl<'a, K, V> OccupiedEntry<'a, K, V> {
    fn pair(&self) -> &'a mut (K, V) {
        unsafe { &mut (**self.link).item }
    }
    pub fn remove_entry(self) -> (K, V) {
        let pair = unsafe { self.map.pairs.remove(self.link) };
        self.map.pairs.may_move();
        pair
    }
}

impl<'a, K, V> VacantEntry<'a, K, V> {
    pub fn insert(self, value: V) -> &'a mut V {
        unsafe {
            self.map.pairs.insert(self.link, (self.key, value));
            let node = *self.link;
            self.map.pairs.may_move_all_but(node);
            &mut (*node).item.1
        }
    }
}
