//! The hash table behind every hash map and set.
//!
//! A concrete run finds an item by its stored hash, and moves all when the real table must grow. A proof also covers all
//! that depends on the real table's capacity and layout: a lookup compares any items, and whatever
//! may grow the table hashes, moves and reorders any of them.

use super::list::{List, Node, after};
use crate::builtin::{self, shr, xor};
use crate::guess::guesses;
use crate::hash::{Hash, fingerprint};
use crate::stand_in::lies_told;

#[derive(Clone)]
pub struct Slot<T> {
    pub hash: u64,
    pub value: T,
}

pub type Table<T> = List<Slot<T>>;
pub type Bucket<T> = *mut Node<Slot<T>>;

/// A real run may not get the memory for more items than this.
const SURELY_FITS: usize = 1 << 20;

pub fn may_not_fit(capacity: usize) -> bool {
    if guesses() {
        return builtin::either();
    }
    // A concrete run ends as if memory ran out, since it could confirm nothing further on.
    if capacity > SURELY_FITS {
        builtin::halt()
    }
    false
}

impl<T> List<Slot<T>> {
    pub fn with_capacity(capacity: usize) -> Self {
        if may_not_fit(capacity) {
            builtin::panic()
        }
        List::new()
    }
    /// The bucket of an item that `is_wanted` accepts, or null.
    pub fn find(&self, hash: u64, mut is_wanted: impl FnMut(&T) -> bool) -> Bucket<T> {
        if builtin::is_proof() {
            while builtin::either() {
                let bucket = builtin::list_pick(self.head);
                if !bucket.is_null() && is_wanted(unsafe { &(*bucket).item.value }) {
                    return bucket;
                }
            }
            return core::ptr::null_mut();
        }
        let (mut bucket, lies) = (self.head, lies_told());
        unsafe {
            while !bucket.is_null() {
                // The real table compares the items near a bucket whose top seven bits agree.
                let difference = xor((*bucket).item.hash, hash);
                if shr(difference, 57) == 0 && is_wanted(&(*bucket).item.value) {
                    // It also comes to the older items first, so a lie may not get that far.
                    if difference != 0 || lies != lies_told() && !(*bucket).next.is_null() {
                        builtin::approximate();
                    }
                    break;
                }
                bucket = (*bucket).next;
            }
        }
        bucket
    }
    pub fn add_bucket(&mut self, hash: u64, value: T) -> Bucket<T> {
        let link = self.anywhere();
        unsafe {
            self.insert(link, Slot { hash, value });
            *link
        }
    }
    pub fn add<'a>(&mut self, hash: u64, value: T) -> &'a mut T {
        unsafe { value_at(self.add_bucket(hash, value)) }
    }
    pub fn may_rehash(&mut self, hasher: impl Fn(&T) -> u64) {
        while guesses() {
            unsafe {
                let link = self.anywhere();
                if (*link).is_null() {
                    return;
                }
                let guard = Interrupted(self);
                let hash = hasher(&(**link).item.value);
                builtin::forget(guard);
                let (value, first) = (self.remove(link).value, self.first());
                self.insert(first, Slot { hash, value });
            }
        }
    }
    pub fn reserve(&mut self, more: usize, hasher: impl Fn(&T) -> u64) {
        if may_not_fit(more) {
            builtin::panic()
        }
        self.may_rehash(hasher)
    }
    /// For a run: makes room for more items, as the real table would.
    pub fn grow(&mut self, room: &mut Room, more: usize, hasher: impl Fn(&T) -> u64) {
        if builtin::is_proof() || self.len().saturating_add(more) <= room.items() {
            return;
        }
        let (mut items, mut link) = (self.cursor(), self.first());
        while let Some(slot) = items.step() {
            hasher(&slot.value);
        }
        *room = Room::of::<T>((self.len() + more).max(room.items() + 1));
        unsafe {
            while !(*link).is_null() {
                let item = self.remove(link);
                self.insert(link, item);
                link = after(link);
            }
        }
    }
    /// Comes before the items are visited in turn. Only a hasher that is random, or is the
    /// caller's, can give whatever order the list has.
    pub fn show_order<S>(&self) {
        let is_free =
            builtin::same_type::<S, crate::hash::RandomState>() || builtin::holds_parameter::<S>();
        if !is_free && self.len() > 1 {
            builtin::approximate();
        }
    }
}

/// How many items the real table holds before it must grow. Only runs keep it. It is stored
/// plus one, which gives a map the niche that the real one has.
#[derive(Clone, Copy)]
pub struct Room(core::num::NonZeroUsize);

impl Room {
    pub const NONE: Room = Room::for_items(0);
    /// Where releases of the real table differ, a run moves nothing from then on.
    const UNKNOWN: Room = Room::for_items(usize::MAX - 1);

    const fn for_items(items: usize) -> Room {
        Room(unsafe { core::num::NonZeroUsize::new_unchecked(items.wrapping_add(1)) })
    }
    fn items(self) -> usize {
        builtin::sub(self.0.get(), 1)
    }
    pub fn of<T>(items: usize) -> Room {
        match items {
            _ if builtin::is_proof() => Room::NONE,
            0 => Room::NONE,
            ..15 if builtin::size_of::<T>() < 4 => Room::UNKNOWN,
            ..4 => Room::for_items(3),
            ..8 => Room::for_items(7),
            _ => Room::for_items((items * 8 / 7).next_power_of_two() / 8 * 7),
        }
    }
    pub fn lose(&mut self) {
        if !builtin::is_proof() {
            *self = Room::UNKNOWN
        }
    }
    /// Only some releases make room before they know that an item is new.
    pub fn perhaps_make<T>(&mut self, table: &Table<T>) {
        if !builtin::is_proof() && table.len() == self.items() {
            self.lose()
        }
    }
    /// In a larger table, what is removed may leave a mark that takes up room.
    pub fn remove(&mut self) {
        if !builtin::is_proof() && self.items() > 7 {
            self.lose()
        }
    }
}

pub unsafe fn value_at<'a, T>(bucket: Bucket<T>) -> &'a mut T {
    &mut (*bucket).item.value
}

/// When a hasher panics during a rehash in place, the items not yet placed are dropped.
struct Interrupted<T>(*mut Table<T>);

impl<T> Drop for Interrupted<T> {
    fn drop(&mut self) {
        unsafe { (*self.0).retain(|_| !guesses()) }
    }
}

/// What a proof remembers of a failed lookup: that no stored key has this fingerprint. Equal keys have
/// equal fingerprints, so an insertion that finds one anyway has met an unlawful `Eq` or `Hash`.
///
/// It only ever excuses leaks. A search takes it out of the map, so that all searches start alike.
#[derive(Clone, Copy)]
pub struct Absence {
    pub is_known: u64,
    pub print: u64,
}

impl Absence {
    pub const UNKNOWN: Absence = Absence { is_known: 0, print: 0 };

    pub fn set(&self, new: Absence) {
        if builtin::is_proof() {
            builtin::write(self as *const Absence as *mut Absence, new)
        }
    }
    pub fn take(&self) -> Absence {
        let old = *self;
        self.set(Absence::UNKNOWN);
        old
    }
    /// A key that is unequal to the one sought may still have its fingerprint.
    pub fn pass_over<K: Hash>(&mut self, stored: &K) {
        if guesses() {
            builtin::assume(fingerprint(stored) == self.print);
            self.is_known = 0;
        }
    }
}
