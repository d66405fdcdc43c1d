//! Proves each obligation on a slice of its own, or finds that proof in the cache.
//!
//! Guarantees that a result depends only on the obligation's code, its callees, the invariants and
//! roles that it is given, and the settings. Those are its key.

use std::collections::BTreeSet;
use std::sync::Mutex;

use rustc_hash::FxHashMap;
use shapecheck_infer::{Heuristics, Roles};
use shapecheck_ir::FunctionId;
use shapecheck_ir::facts::Facts;
use shapecheck_logic::Guide;
use shapecheck_prove::{Progress, Settings, Task, prove_obligation};

use crate::slice::Slice;
use crate::store::{self, Lemma, Store};

pub struct Tasks<'f> {
    pub facts: &'f Facts<'f>,
    store: Option<&'f dyn Store>,
    /// Attempts with different budgets repeat many tasks.
    known: Mutex<FxHashMap<String, Lemma>>,
    /// The obligations of which some task had to be proved.
    proved: Mutex<BTreeSet<FunctionId>>,
}

impl<'f> Tasks<'f> {
    pub fn new(facts: &'f Facts<'f>, store: Option<&'f dyn Store>) -> Tasks<'f> {
        Tasks { facts, store, known: Mutex::default(), proved: Mutex::default() }
    }

    /// How many obligations were not found in the cache.
    pub fn proved(&self) -> usize {
        self.proved.lock().map_or(0, |proved| proved.len())
    }

    /// What decomposition and the dropping of stale links cannot prove is tried again without them.
    pub(super) fn run(&self, task: &Task, roles: &Roles, settings: Settings) -> Progress {
        let mut progress = self.attempt(task, roles, settings);
        if progress.proof.has_sketch && progress.proof.ran_out {
            progress = self.attempt(task, roles, Settings { sketches: true, ..settings });
        }
        if !progress.proof.may_gain_from_caution() {
            return progress;
        }
        let whole = self.attempt(task, roles, progress.proof.cautious_settings(settings));
        if progress.proof.is_better_than(&whole.proof) { progress } else { whole }
    }

    fn attempt(&self, whole: &Task, roles: &Roles, settings: Settings) -> Progress {
        let (slice, task, roles) = Slice::of_task(self.facts.program, whole, roles);
        let key = store::key_of_task(&slice, &task, &roles, Settings { steps: 0, ..settings });
        let spent_key = format!("{key} {}", settings.steps);
        let fits = |lemma: &Lemma| lemma.0.proof.stats.steps <= settings.steps;
        let known = self.look_up(&key).filter(fits).or_else(|| self.look_up(&spent_key));
        let Lemma(mut progress) = known.unwrap_or_else(|| {
            let facts = Facts::new(&slice.program);
            let new_guide = || -> Box<dyn Guide> {
                Box::new(Heuristics::new(&slice.program, roles.clone(), settings.guides_joins))
            };
            let lemma = Lemma(prove_obligation(&facts, &task, &new_guide, settings));
            let key = if lemma.0.proof.ran_out || !fits(&lemma) { spent_key } else { key };
            self.store.inspect(|store| store.keep_lemma(&key, &lemma));
            _ = self.known.lock().map(|mut known| known.insert(key, lemma.clone()));
            _ = self.proved.lock().map(|mut proved| proved.insert(whole.function));
            lemma
        });
        slice.restore_progress(self.facts.program, &mut progress);
        progress
    }

    fn look_up(&self, key: &str) -> Option<Lemma> {
        let known = self.known.lock().ok().and_then(|known| known.get(key).cloned());
        known.or_else(|| self.store?.lemma(key))
    }
}
