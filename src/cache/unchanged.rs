//! The results of a whole check, for when none of its inputs has changed. That spares reading and
//! lowering the code.

use serde::{Deserialize, Serialize};
use shapecheck_driver::Inputs;

use super::{Cache, own_digest};
use crate::results::Results;

pub struct Unchanged<'a> {
    cache: &'a Cache,
    /// What is checked and how. It names the entry, so each edit replaces the last one's.
    request: String,
    /// Stands for the content of all that the build compiled, and of the tool itself.
    contents: String,
}

#[derive(Serialize, Deserialize)]
struct Entry<I, R> {
    contents: String,
    /// What the check read after the build.
    inputs: I,
    results: R,
}

impl Unchanged<'_> {
    pub fn new<'a>(cache: &'a Cache, request: String, contents: &str) -> Option<Unchanged<'a>> {
        Some(Unchanged { cache, request, contents: format!("{} {contents}", own_digest()?) })
    }

    pub fn results(&self) -> Option<Results> {
        let entry: Entry<Inputs, Results> = self.cache.get(&self.request)?;
        (entry.contents == self.contents && entry.inputs.are_current()).then_some(entry.results)
    }

    pub fn keep(&self, inputs: &Inputs, results: &Results) {
        self.cache.put(&self.request, &Entry { contents: self.contents.clone(), inputs, results });
    }
}
