//! `--partition K/N` and `merge`.
//!
//! A verdict rests on every root that reaches the function, so verdicts cannot be merged. A part
//! therefore carries the results of its roots, and `merge` reads the code again and judges it by those.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Serialize};
use shapecheck_analysis::{Lemma, Lookup, Record, Store};

use crate::cache::{seal, unseal};
use crate::error::{Error, Result};
use crate::files;
use crate::output::report;

const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Copy)]
pub struct Partition {
    /// From 1.
    index: usize,
    count: usize,
}

impl FromStr for Partition {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Partition, Self::Err> {
        let numbers = text.split_once('/').and_then(|(k, n)| k.parse().ok().zip(n.parse().ok()));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Partition { index, count }),
            _ => Err("give K/N with K from 1 to N, as in 2/4"),
        }
    }
}

/// The field `partition` of a report.
#[derive(Serialize, Deserialize)]
pub struct Part {
    index: usize,
    count: usize,
    release: String,
    /// The command line, from which `merge` learns what to read.
    arguments: Vec<String>,
    /// Sealed records, by key.
    roots: BTreeMap<String, String>,
}

impl fmt::Display for Part {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "part {}/{}", self.index, self.count)
    }
}

/// Checks the roots of one part, and collects their results.
pub struct Splitter<'a> {
    partition: Partition,
    cache: Option<&'a dyn Store>,
    roots: Mutex<BTreeMap<String, String>>,
}

impl<'a> Splitter<'a> {
    pub fn new(partition: Partition, cache: Option<&'a dyn Store>) -> Splitter<'a> {
        Splitter { partition, cache, roots: Mutex::default() }
    }

    pub fn into_part(self, arguments: &[String]) -> Part {
        let Partition { index, count } = self.partition;
        let roots = self.roots.into_inner().unwrap_or_default();
        Part { index, count, release: RELEASE.into(), arguments: arguments.to_vec(), roots }
    }

    fn collect(&self, key: &str, record: &Record) {
        if let Ok(mut roots) = self.roots.lock() {
            roots.extend(seal(key, record).map(|sealed| (key.to_owned(), sealed)));
        }
    }
}

impl Store for Splitter<'_> {
    fn look_up(&self, key: &str, rank: usize) -> Lookup {
        if rank % self.partition.count + 1 != self.partition.index {
            return Lookup::Elsewhere;
        }
        let lookup = self.cache.map_or(Lookup::Unknown, |cache| cache.look_up(key, rank));
        if let Lookup::Known(record) = &lookup {
            self.collect(key, record);
        }
        lookup
    }

    fn keep(&self, key: &str, record: &Record) {
        self.cache.inspect(|cache| cache.keep(key, record));
        self.collect(key, record);
    }

    fn lemma(&self, key: &str) -> Option<Lemma> {
        self.cache?.lemma(key)
    }

    fn keep_lemma(&self, key: &str, lemma: &Lemma) {
        self.cache.inspect(|cache| cache.keep_lemma(key, lemma));
    }
}

/// The results of all parts.
pub struct Parts {
    pub arguments: Vec<String>,
    roots: BTreeMap<String, String>,
    missing: AtomicUsize,
}

impl Parts {
    pub fn read(paths: &[PathBuf]) -> Result<Parts> {
        #[derive(Deserialize)]
        struct Report {
            partition: Option<serde_json::Value>,
        }
        let (mut parts, mut seen) = (Vec::<Part>::new(), BTreeSet::new());
        for path in paths {
            let refuse =
                |why: &str| Error::new(format!("cannot merge `{}`: {why}", path.display()));
            let report: Report = files::read_versioned(path, "report", report::FORMAT)?;
            let part =
                report.partition.ok_or_else(|| refuse("it was made without `--partition`"))?;
            if part["release"] != RELEASE {
                let other = &part["release"];
                return Err(refuse(&format!("release {other} made it, and this is {RELEASE}")));
            }
            let part = Part::deserialize(part).map_err(|error| refuse(&error.to_string()))?;
            let Part { index, count, .. } = part;
            if parts.first().is_some_and(|first| first.count != count) {
                return Err(refuse(&format!("it is one of {count} parts, unlike the first")));
            } else if !seen.insert(index) {
                return Err(refuse(&format!("part {index}/{count} is given twice")));
            }
            parts.push(part);
        }
        let (count, arguments) =
            parts.first().map_or((1, Vec::new()), |it| (it.count, it.arguments.clone()));
        if let Some(index) = (1..=count).find(|index| !seen.contains(index)) {
            return Err(Error::new(format!("part {index}/{count} is missing; give every part")));
        }
        let roots = parts.into_iter().flat_map(|part| part.roots).collect();
        Ok(Parts { arguments, roots, missing: AtomicUsize::new(0) })
    }

    /// To be asked once every root has been looked up.
    pub fn require_complete(&self) -> Result<()> {
        match self.missing.load(Ordering::Relaxed) {
            0 => Ok(()),
            missing => Err(Error::new(format!(
                "the parts have no result for {missing} of the roots, so they are damaged or are of \
                 other code; make them all from this commit, with the same flags and compilers"
            ))),
        }
    }
}

impl Store for Parts {
    fn look_up(&self, key: &str, _rank: usize) -> Lookup {
        let record = self.roots.get(key).and_then(|sealed| unseal(key, sealed));
        self.missing.fetch_add(record.is_none().into(), Ordering::Relaxed);
        record.map_or(Lookup::Elsewhere, Lookup::Known)
    }

    fn keep(&self, _key: &str, _record: &Record) {}

    fn lemma(&self, _key: &str) -> Option<Lemma> {
        None
    }

    fn keep_lemma(&self, _key: &str, _lemma: &Lemma) {}
}
