//! Each `t_` function exercises a collection, and gives a number that no order of hashing changes.

use std::collections::hash_map::{Entry, RandomState};
use std::collections::{btree_map, BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};

fn mix(values: &[u64]) -> u64 {
    values.iter().fold(7, |total, value| total.wrapping_mul(1_000_003).wrapping_add(*value))
}

fn squares(count: u64) -> HashMap<u64, Box<u64>> {
    (0..count).map(|key| (key, Box::new(key * key))).collect()
}

fn total(map: &HashMap<u64, Box<u64>>) -> u64 {
    map.iter().map(|(key, value)| mix(&[*key, **value]) % 1009).sum()
}

pub fn t_map_lookups() -> u64 {
    let mut map = squares(20);
    let replaced = map.insert(3, Box::new(100)).map_or(0, |old| *old);
    **map.get_mut(&4).unwrap() += 1;
    let removed = map.remove(&5).map_or(0, |old| *old);
    let (key, value) = map.remove_entry(&6).unwrap();
    map.reserve(100);
    map.shrink_to_fit();
    let present = [map.contains_key(&5), map.contains_key(&7), map.is_empty(), map.remove(&5).is_some()];
    let found = *map.get_key_value(&4).unwrap().0 + *map[&4];
    mix(&[replaced, removed, key, *value, found, map.len() as u64, total(&map), mix(&present.map(u64::from))])
}

pub fn t_map_entries() -> u64 {
    let mut map = HashMap::with_capacity(std::num::NonZeroUsize::new(2).unwrap().into());
    for key in [1_u8, 2, 1, 3, 1, 2] {
        *map.entry(key).or_insert(10_u64) += 1;
    }
    map.entry(3).and_modify(|value| *value *= 2).or_default();
    map.entry(4).and_modify(|value| *value *= 2).or_insert_with(|| 5);
    let Entry::Occupied(mut first) = map.entry(1) else { return 0 };
    let (old, new) = (first.insert(8), first.remove());
    let Entry::Vacant(vacant) = map.entry(1) else { return 1 };
    *vacant.insert(6) += 1;
    mix(&[old, new, map[&1], map[&2], map[&3], map[&4]])
}

pub fn t_map_iterators() -> u64 {
    let mut map = squares(9);
    map.values_mut().for_each(|value| **value += 1);
    for (key, value) in &mut map {
        **value += key;
    }
    map.retain(|key, _| key % 3 != 0);
    let copy = map.clone();
    let sums = [map.keys().sum(), map.values().map(|value| **value).sum(), map.iter().len() as u64];
    let same = copy == map;
    let drained = map.drain().take(2).count() as u64;
    let left = map.len() as u64;
    map.extend(copy.clone());
    let (again, keys) = (total(&map), copy.into_keys().sum());
    map.clear();
    mix(&[mix(&sums), same.into(), drained, left, again, keys, map.into_iter().count() as u64])
}

pub fn t_map_of_text() -> u64 {
    let mut map = HashMap::from([(String::from("one"), 1), (String::from("two"), 2)]);
    map.insert("three".into(), 3);
    let state = RandomState::new();
    let is_stable = state.hash_one("one") == state.hash_one("one");
    mix(&[map["two"], map.remove("one").unwrap(), map.contains_key("six").into(), is_stable.into()])
}

#[derive(Default)]
struct Sum(u64);

impl Hasher for Sum {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|byte| self.0 += u64::from(*byte));
    }
    fn finish(&self) -> u64 {
        self.0
    }
}

pub fn t_map_with_collisions() -> u64 {
    let mut map = HashMap::<[u8; 2], u64, BuildHasherDefault<Sum>>::default();
    map.insert([1, 2], 5);
    map.insert([2, 1], 6);
    map.insert([4, 4], 7);
    mix(&[map[&[1, 2]], map[&[2, 1]], map.contains_key(&[0, 3]).into(), map.len() as u64])
}

pub fn t_hash_set() -> u64 {
    let mut set: HashSet<u64> = (1..8).collect();
    let answers = [set.insert(3), set.insert(9), set.remove(&2), set.remove(&2), set.contains(&9)];
    set.retain(|item| *item != 5);
    let taken = set.take(&7).unwrap();
    mix(&[mix(&answers.map(u64::from)), taken, set.iter().sum(), set.clone().into_iter().sum(), set.drain().sum()])
}

fn digits(items: impl IntoIterator<Item = u64>) -> u64 {
    items.into_iter().fold(1, |total, digit| total * 10 + digit)
}

pub fn t_btree_map() -> u64 {
    let mut map = BTreeMap::new();
    map.extend([5_u64, 2, 8, 1, 9, 4, 7].map(|key| (key, Box::new(key - 1))));
    let replaced = *map.insert(2, Box::new(6)).unwrap();
    **map.entry(3).or_insert_with(|| Box::new(1)) += 1;
    **map.get_mut(&4).unwrap() = 0;
    if let btree_map::Entry::Occupied(entry) = map.entry(5) {
        entry.remove();
    }
    let ends = [map.pop_first().unwrap().0, map.pop_last().unwrap().0, *map.last_key_value().unwrap().0];
    let removed = [*map.remove(&7).unwrap(), map.remove(&7).is_some().into(), map.contains_key(&8).into()];
    map.values_mut().rev().take(1).for_each(|value| **value = 3);
    let keys = digits(map.keys().rev().copied());
    let values = digits(map.clone().into_iter().map(|(_, value)| *value));
    mix(&[replaced, digits(ends), digits(removed), keys, values, *map[&2], map.len() as u64])
}

pub fn t_btree_set() -> u64 {
    let mut set = BTreeSet::new();
    set.extend([4_u64, 9, 1, 4, 6, 3]);
    let answers = [set.insert(4), set.insert(5), set.remove(&6), set.contains(&6)].map(u64::from);
    let ends = [set.pop_first().unwrap(), *set.first().unwrap(), *set.last().unwrap()];
    mix(&[digits(answers), digits(ends), digits(set.iter().copied()), digits(set.into_iter().rev())])
}

pub fn t_vec_deque() -> u64 {
    let mut queue: VecDeque<Box<u64>> = (1..5).map(Box::new).collect();
    queue.push_front(Box::new(7));
    queue.push_back(Box::new(8));
    queue.insert(2, Box::new(9));
    *queue[1] += 4;
    **queue.back_mut().unwrap() -= 2;
    let taken = [queue.pop_front(), queue.pop_back(), queue.remove(2), queue.remove(9)];
    let mut both = queue.iter();
    let met = [both.next(), both.next_back(), both.next_back(), both.next(), both.next(), both.next_back()];
    let met = digits(met.map(|item| item.map_or(0, |item| **item)));
    let rest = digits(queue.clone().into_iter().rev().map(|item| *item));
    let has = queue.contains(&Box::new(9));
    queue.clear();
    mix(&[digits(taken.map(|item| item.map_or(0, |item| *item))), met, rest, has.into(), queue.len() as u64])
}
