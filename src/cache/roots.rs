//! The results of single roots and obligations, by the code that each reaches.

use shapecheck_analysis::{Lemma, Lookup, Record, Store};

use super::{Cache, own_digest};

pub struct Roots<'a> {
    cache: &'a Cache,
    /// A hash of this executable.
    build: &'static str,
}

impl Roots<'_> {
    pub fn new(cache: &Cache) -> Option<Roots<'_>> {
        Some(Roots { cache, build: own_digest()? })
    }
}

impl Store for Roots<'_> {
    fn look_up(&self, key: &str, _rank: usize) -> Lookup {
        let record = self.cache.get(&format!("{} {key}", self.build));
        record.map_or(Lookup::Unknown, Lookup::Known)
    }

    fn keep(&self, key: &str, record: &Record) {
        self.cache.put(&format!("{} {key}", self.build), record);
    }

    fn lemma(&self, key: &str) -> Option<Lemma> {
        self.cache.get(&format!("{} {key}", self.build))
    }

    fn keep_lemma(&self, key: &str, lemma: &Lemma) {
        self.cache.put(&format!("{} {key}", self.build), lemma);
    }
}
