//! Results of roots and of obligations that are kept from one check for another.
//!
//! Guarantees that two roots have the same key only if their slices, techniques and allowances are
//! the same. Telling builds of this crate apart is up to whoever keeps the records.

use std::fmt::{Debug, Write};

use serde::{Deserialize, Serialize};
use shapecheck_infer::Roles;
use shapecheck_prove::{Progress, Proof, Settings, Task};
use shapecheck_refute::Witness;

use crate::Techniques;
use crate::allowance::Allowance;
use crate::slice::Slice;

pub trait Store: Sync {
    /// `rank` is the root's place among all, largest first.
    fn look_up(&self, key: &str, rank: usize) -> Lookup;

    /// Called for each root that was `Unknown`, once it has been checked.
    fn keep(&self, key: &str, record: &Record);

    fn lemma(&self, key: &str) -> Option<Lemma>;

    fn keep_lemma(&self, key: &str, lemma: &Lemma);
}

pub enum Lookup {
    Known(Box<Record>),
    Unknown,
    /// It is not to be checked here, so all that it reaches is unproved.
    Elsewhere,
}

/// The result of one root. It only means something under its key.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub(crate) proof: Proof,
    pub(crate) witnesses: Vec<Witness>,
}

/// The result of one obligation from some invariants. It too only means something under its key.
#[derive(Clone, Serialize, Deserialize)]
pub struct Lemma(pub(crate) Progress);

pub(crate) fn key(slice: &Slice, techniques: Techniques, allowance: Allowance) -> String {
    digest(&(&slice.program, techniques, allowance))
}

pub(crate) fn key_of_task(slice: &Slice, task: &Task, roles: &Roles, settings: Settings) -> String {
    digest(&(&slice.program, task, roles, settings))
}

fn digest(content: &dyn Debug) -> String {
    // The derived `Debug` shows every field, including those that the text form leaves out.
    let mut digest = Digest { hasher: blake3::Hasher::new(), buffer: String::new() };
    write!(digest, "{content:?}").expect("hashing cannot fail");
    digest.hasher.update(digest.buffer.as_bytes()).finalize().to_hex().to_string()
}

/// The hasher is only fast on long inputs.
struct Digest {
    hasher: blake3::Hasher,
    buffer: String,
}

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.buffer.push_str(text);
        if self.buffer.len() >= 1 << 16 {
            self.hasher.update(self.buffer.as_bytes());
            self.buffer.clear();
        }
        Ok(())
    }
}
