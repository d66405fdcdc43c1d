//! Results of roots and of obligations that are kept from one check for another.
//!
//! Guarantees that two roots have the same key only if their slices, techniques and allowances are
//! the same. Telling builds of this crate apart is up to whoever keeps the records.

use std::fmt::Debug;
use std::hash::{Hash, Hasher};
use std::io::{BufWriter, Write};

use serde::{Deserialize, Serialize};
use shapecheck_infer::Roles;
use shapecheck_prove::{Progress, Proof, Settings, Task};
use shapecheck_refute::Witness;

use crate::root::Start;
use crate::slice::Slice;

/// The hasher is only fast on long inputs.
const DIGEST_BUFFER: usize = 1 << 16;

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

pub(crate) fn key(slice: &Slice, start: &Start) -> String {
    digest(slice, start)
}

pub(crate) fn key_of_task(slice: &Slice, task: &Task, roles: &Roles, settings: Settings) -> String {
    digest(slice, &(task, roles, settings))
}

fn digest(slice: &Slice, given: &dyn Debug) -> String {
    let mut digest = Digest(BufWriter::with_capacity(DIGEST_BUFFER, blake3::Hasher::new()));
    // The derived `Debug` shows every field.
    (slice, format!("{given:?}")).hash(&mut digest);
    let hasher = digest.0.into_inner().expect("hashing cannot fail");
    hasher.finalize().to_hex().to_string()
}

struct Digest(BufWriter<blake3::Hasher>);

impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        self.0.write_all(bytes).expect("hashing cannot fail");
    }

    fn finish(&self) -> u64 {
        unreachable!("a key takes the whole digest")
    }
}
