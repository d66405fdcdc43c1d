//! The results of single roots, by the code that each reaches.

use std::sync::atomic::{AtomicUsize, Ordering};

use shapecheck_analysis::{Lookup, Record, Store};

use super::{Cache, own_digest};

pub struct Roots<'a> {
    cache: &'a Cache,
    /// A hash of this executable.
    build: &'static str,
    reused: AtomicUsize,
}

impl Roots<'_> {
    pub fn new(cache: &Cache) -> Option<Roots<'_>> {
        Some(Roots { cache, build: own_digest()?, reused: AtomicUsize::new(0) })
    }

    pub fn reused(&self) -> usize {
        self.reused.load(Ordering::Relaxed)
    }
}

impl Store for Roots<'_> {
    fn look_up(&self, key: &str, _rank: usize) -> Lookup {
        let record = self.cache.get(&format!("{} {key}", self.build));
        self.reused.fetch_add(record.is_some().into(), Ordering::Relaxed);
        record.map_or(Lookup::Unknown, Lookup::Known)
    }

    fn keep(&self, key: &str, record: &Record) {
        self.cache.put(&format!("{} {key}", self.build), record);
    }
}
