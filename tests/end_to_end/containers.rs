//! Unsafe code that keeps its pointers in the collections of std, or in those of hashbrown.

use crate::harness::{MANIFEST, Project, twins};

/// The faulty twin's fault is confirmed, and the mended twin is proved.
#[track_caller]
fn check_twins(source: &str) {
    for twin in twins(source) {
        Project::library(&twin).assert_as_marked();
    }
}

/// Owns boxes through the raw pointers that are the values of a `MAP`.
fn registry(map: &str) -> String {
    "
    pub struct Registry { boxes: MAP<u8, *mut u32> }
    impl Registry {
        pub fn new() -> Self { Registry { boxes: MAP::new() } }
        pub fn set(&mut self, key: u8, value: u32) {
            if let Some(old) = self.boxes.insert(key, Box::into_raw(Box::new(value))) {
                drop(unsafe { Box::from_raw(old) }); //~ use-after-free|double-free
            }
        }
        pub fn unset(&mut self, key: u8) {
            if let Some(old) = self.boxes.«get(&key).copied()¦remove(&key)» {
                drop(unsafe { Box::from_raw(old) }); //~ use-after-free|double-free
            }
        }
    }
    impl Drop for Registry {
        fn drop(&mut self) {
            for value in self.boxes.values() {
                drop(unsafe { Box::from_raw(*value) }); //~ use-after-free|double-free
            }
        }
    }"
    .replace("MAP", map)
}

#[test]
fn a_hash_map_owns_boxes() {
    check_twins(&registry("std::collections::HashMap"));
}

#[test]
fn a_btree_map_owns_boxes() {
    check_twins(&registry("std::collections::BTreeMap"));
}

#[test]
fn a_deque_owns_boxes() {
    check_twins(
        "pub struct Queue { boxes: std::collections::VecDeque<*mut u32> }
        impl Queue {
            pub fn new() -> Self { Queue { boxes: Default::default() } }
            pub fn push(&mut self, value: u32) {
                self.boxes.push_back(Box::into_raw(Box::new(value)))
            }
            pub fn pop(&mut self) -> Option<u32> {
                let first = self.boxes.«front().copied()¦pop_front()»?;
                Some(*unsafe { Box::from_raw(first) }) //~ use-after-free|double-free
            }
        }
        impl Drop for Queue {
            fn drop(&mut self) { while self.pop().is_some() {} }
        }",
    );
}

#[test]
fn a_key_whose_hash_has_changed_is_not_found() {
    let [faulty, mended] = twins(
        "use std::collections::HashSet;
        pub fn round_trip<K: std::hash::Hash + Eq>(key: K) {
            let mut set = HashSet::new();
            set.insert(&key);
            let found = set.get(&&key);
            «unsafe { found.unwrap_unchecked() };¦unsafe { found.map(|key| std::ptr::read(key)) };» //~ invalid-value
        }",
    );
    let report = Project::library(&faulty).assert_as_marked();
    let mut story = report.confirmed().flat_map(|finding| &finding.trace);
    assert!(story.any(|step| step.message.contains("unlawful")), "{report}");
    Project::library(&mended).assert_as_marked();
}

/// No run shows these, since they depend on the real capacity or layout. Neither may a proof miss
/// them.
#[test]
fn what_a_collection_does_not_promise_is_not_proved() {
    let source = "
        use std::collections::*;
        pub fn hash_map_grows() -> u8 {
            let mut map = HashMap::from([(1, 1)]);
            let value: *const u8 = &map[&1];
            map.insert(2, 2);
            unsafe { *value }
        }
        pub fn btree_map_shifts() -> u8 {
            let mut map = BTreeMap::new();
            let value: *const u8 = map.entry(2).or_insert(2);
            map.insert(1, 1);
            unsafe { *value }
        }
        pub fn deque_grows() -> u8 {
            let mut queue = VecDeque::new();
            queue.push_back(1);
            let value: *const u8 = &queue[0];
            queue.push_front(2);
            unsafe { *value }
        }
        fn first() -> u8 {
            let mut set = HashSet::new();
            set.insert(1);
            set.insert(2);
            *set.iter().next().unwrap()
        }
        pub fn oldest_is_first() { unsafe { std::hint::assert_unchecked(first() == 1) } }
        pub fn newest_is_first() { unsafe { std::hint::assert_unchecked(first() == 2) } }

        #[derive(PartialEq, Eq)]
        struct Key(*const u8);
        impl std::hash::Hash for Key {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) { state.write_u8(unsafe { *self.0 }) }
        }
        pub fn growth_hashes_a_stale_key() {
            let (mut set, byte) = (HashSet::new(), Box::new(1));
            set.insert(Key(&*byte));
            drop(byte);
            set.reserve(100);
        }";
    let report = Project::library(source).report(&[]);
    assert_eq!(report.functions.len(), 7, "{report}");
    assert!(report.functions.iter().all(|function| function.verdict != "proved"), "{report}");
}

#[test]
fn a_lawful_hasher_loses_no_entry() {
    check_twins(
        "pub fn round_trip<S: std::hash::BuildHasher>(hasher: S) {
            let mut map = std::collections::HashMap::with_hasher(hasher);
            map.insert(1, Box::into_raw(Box::new(0))); //~ memory-leak
            «map.remove(&1);¦»
            for (_, value) in map.drain() { drop(unsafe { Box::from_raw(value) }) }
        }",
    );
}

#[test]
fn an_uninitialised_sentinel_hides_no_other_fault() {
    let report = Project::library(
        "pub fn run() -> u8 {
            let spare = std::mem::ManuallyDrop::new(unsafe { std::mem::uninitialized::<Box<u8>>() });
            let byte = Box::into_raw(Box::new(1));
            drop(unsafe { Box::from_raw(byte) });
            unsafe { *byte } //~ use-after-free
        }",
    )
    .assert_as_marked();
    assert!(report.confirmed().any(|finding| finding.code == "uninit-read"), "{report}");
}

/// A crate with hashbrown's name and paths, whose own code would only panic.
fn with_hashbrown(source: &str) -> Project {
    let manifest = format!("{MANIFEST}[dependencies]\nhashbrown = {{ path = \"hashbrown\" }}\n");
    let package = "[package]\nname = \"hashbrown\"\nversion = \"0.0.0\"\nedition = \"2021\"\n\
        [lib]\npath = \"table.rs\"\n";
    let library = "
        pub use table::HashTable;
        pub mod hash_table { pub use crate::table::*; }
        mod table {
            pub struct HashTable<T>(*mut T);
            pub struct OccupiedEntry<'a, T>(&'a mut T);
            impl<T> Drop for HashTable<T> { fn drop(&mut self) {} }
            impl<T> HashTable<T> {
                pub fn new() -> Self { HashTable(std::ptr::null_mut()) }
                pub fn insert_unique(&mut self, _: u64, _: T, _: impl Fn(&T) -> u64)
                    -> OccupiedEntry<'_, T> { panic!() }
                pub fn find(&self, _: u64, _: impl FnMut(&T) -> bool) -> Option<&T> {
                    Some(unsafe { &*self.0 })
                }
                pub fn clear(&mut self) { panic!() }
            }
        }";
    Project::library(source)
        .file("Cargo.toml", &manifest)
        .file("hashbrown/Cargo.toml", package)
        .file("hashbrown/table.rs", library)
}

#[test]
fn hashbrown_is_replaced_by_its_model_unless_it_is_checked() {
    let [faulty, mended] = twins(
        "pub fn run() -> bool {
            let (mut table, byte) = (hashbrown::HashTable::<*const u8>::new(), Box::new(1));
            table.insert_unique(1, &*byte, |_| 1);
            «¦table.clear();»
            drop(byte);
            table.find(1, |byte| unsafe { **byte == 1 }).is_some() //~ use-after-free
        }",
    );
    with_hashbrown(&faulty).assert_as_marked();
    let project = with_hashbrown(&mended);
    let report = project.assert_as_marked();
    let mut assumptions = report.functions.iter().flat_map(|function| &function.assumptions);
    assert!(assumptions.any(|text| text.contains("hashbrown")), "{report}");
    let report = project.report(&["-p", "hashbrown"]);
    assert!(report.confirmed().any(|finding| finding.code == "null-deref"), "{report}");
}

#[test]
fn a_clone_that_writes_only_its_copy_cannot_meddle() {
    let source = "
        pub struct Slot<T> { value: *mut T }
        impl<T> Slot<T> {
            pub fn new(value: T) -> Self { Self::fill(vacancy(), value) }
            fn fill(place: *mut T, value: T) -> Self {
                unsafe { place.write(value) };
                Slot { value: place }
            }
            pub fn with(&self, look: impl FnOnce(&T)) { look(unsafe { &*self.value }) }
        }
        fn vacancy<T>() -> *mut T { Box::into_raw(Box::new(std::mem::MaybeUninit::<T>::uninit())).cast() }
        impl<T: Clone> Clone for Slot<T> {
            fn clone(&self) -> Self {
                let value = unsafe { &*self.value }.clone();
                «std::mem::forget(Self::fill(self.value, value.clone()));¦»
                Self::fill(vacancy(), value)
            }
        }
        impl<T> Drop for Slot<T> {
            fn drop(&mut self) { drop(unsafe { Box::from_raw(self.value) }) }
        }";
    let [faulty, mended] = twins(source);
    let report = Project::library(&faulty).report(&[]);
    let mut reasons = report.functions.iter().filter_map(|function| function.reason.as_ref());
    assert!(reasons.any(|reason| reason.contains("meanwhile")), "{report}");
    Project::library(&mended).assert_as_marked();
}
