//! Lowers Rust to the heap IR, one instance of a generic function at a time.
//!
//! A [`Lowerer`] answers questions about types and traits, and hands out functions, whose bodies it
//! writes later from a work list. An [`Emitter`] writes typed code into one function. Whatever is
//! not modelled becomes `Unsupported` at the place that needs it.

mod abi;
mod arbitrary;
mod arguments;
mod arithmetic;
mod body;
mod borrows;
mod builtins;
mod call_abi;
mod callbacks;
mod calls;
mod cases;
pub mod choices;
mod closures;
mod constants;
mod contracts;
mod copies;
mod dependencies;
mod drop;
mod duplicates;
mod dynamic;
mod exports;
mod flavours;
mod identities;
mod instance;
mod interface;
mod layout;
mod layout_uses;
mod lenders;
mod manual_boxes;
mod models;
mod observations;
mod observe;
mod opaque;
mod overrides;
mod place;
mod pointer_names;
mod pointers;
pub mod prologues;
mod puns;
mod references;
mod rvalue;
mod samples;
mod scalars;
mod series;
mod shims;
mod signature;
mod spelling;
mod stand_ins;
mod symbols;
mod templates;
mod thresholds;
mod tickets;
mod traits;
mod types;
mod validity;
mod variants;
mod witnesses;

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::interface::Interface;
use shapecheck_ir::{FunctionBuilder, Program, SpanId, Text};

pub use self::callbacks::{Callback, CalledClosure, Passing};
pub use self::cases::{Case, Cases, Choices};
pub use self::constants::CALLERS_CONSTANT;
pub use self::contracts::Condition;
pub use self::flavours::Flavour;
pub use self::instance::Callee;
use self::instance::Instance;
pub use self::instance::{CallersCode, Isolation};
pub use self::layout::{Layout, Tag};
pub use self::models::MODELS;
pub use self::place::{Emitter, Place};
pub use self::scalars::Scalar;
pub use self::stand_ins::{Arguments, Unfit};
pub use self::tickets::{Conduct, Ticketed};
use crate::model::{DefId, Span, TraitRef, Ty};
use crate::sources::Sources;
use crate::store::Store;

/// The error names what is not modelled, in the user's terms.
pub type Lowered<T> = Result<T, Text>;

macro_rules! reason {
    ($($text:tt)*) => { shapecheck_ir::Text::from(format!($($text)*)) };
}
use reason;

pub struct Lowerer<'a> {
    pub store: &'a Store,
    pub sources: &'a Sources,
    pub program: &'a mut Program,
    assume_malloc_succeeds: bool,
    panic_aborts: bool,
    /// The size of a pointer.
    word: u8,
    /// The span of code that nobody wrote.
    nowhere: SpanId,
    std_paths: FxHashMap<DefId, Text>,
    normal_forms: FxHashMap<Ty, Ty>,
    selections: FxHashMap<TraitRef, traits::Selection>,
    /// How many questions about types are open, each for the sake of the one before.
    depth: u32,
    /// The function pointers that those are about, when they ask whether a value can be made.
    open_callbacks: Vec<Ty>,
    abi: abi::Calculator,
    layouts: FxHashMap<Ty, Lowered<Rc<Layout>>>,
    puns: puns::Puns,
    prologues: FxHashMap<shapecheck_ir::FunctionId, Vec<shapecheck_ir::FunctionId>>,
    needs_drop: FxHashMap<Ty, bool>,
    /// Only runs use these.
    thread_locals: FxHashSet<shapecheck_ir::GlobalId>,
    /// The numbers that stand for types in a `TypeId`.
    pub type_numbers: FxHashMap<Ty, u64>,
    stand_ins: stand_ins::StandIns,
    observations: observations::Observations,
    identities: identities::Identities,
    /// The type of each const parameter that is a symbol, and the global that holds its value.
    symbols: Vec<(Ty, shapecheck_ir::GlobalId)>,
    /// For some of those that are lengths, the symbols that pick two elements.
    witnesses: FxHashMap<Ty, witnesses::Witnesses>,
    instances: FxHashMap<Instance, Callee>,
    /// The functions that stand for code of the caller's.
    pub callers_code: std::collections::BTreeMap<shapecheck_ir::FunctionId, CallersCode>,
    pub isolated: std::collections::BTreeMap<shapecheck_ir::FunctionId, Isolation>,
    /// The type of each constant of a stand-in's that some code uses.
    pub callers_constants: FxHashMap<(TraitRef, Text), Ty>,
    pending: VecDeque<(Instance, Callee)>,
    /// The symbols that some Rust item defines.
    defined_symbols: FxHashSet<Text>,
    /// The foreign items that are used, and the items that are exported.
    linked: BTreeSet<DefId>,
    globals: constants::Globals,
    vtables: dynamic::Vtables,
    sketches: Vec<tickets::Sketch>,
}

impl<'a> Lowerer<'a> {
    pub fn new(
        store: &'a Store,
        sources: &'a Sources,
        program: &'a mut Program,
        assume_malloc_succeeds: bool,
    ) -> Lowerer<'a> {
        Lowerer {
            store,
            sources,
            assume_malloc_succeeds,
            panic_aborts: store.selected().into_iter().all(|krate| store.panic_aborts(krate)),
            word: program.target.pointer_size,
            abi: layout::calculator(store, program.target.pointer_size),
            nowhere: sources.span(program, &Span::nowhere(), None),
            program,
            std_paths: FxHashMap::default(),
            normal_forms: FxHashMap::default(),
            selections: FxHashMap::default(),
            depth: 0,
            open_callbacks: Vec::new(),
            layouts: FxHashMap::default(),
            puns: Default::default(),
            prologues: FxHashMap::default(),
            needs_drop: FxHashMap::default(),
            thread_locals: FxHashSet::default(),
            type_numbers: FxHashMap::default(),
            stand_ins: Default::default(),
            observations: Default::default(),
            identities: Default::default(),
            symbols: Vec::new(),
            witnesses: FxHashMap::default(),
            instances: FxHashMap::default(),
            callers_code: Default::default(),
            isolated: Default::default(),
            callers_constants: FxHashMap::default(),
            pending: VecDeque::new(),
            defined_symbols: FxHashSet::default(),
            linked: BTreeSet::new(),
            globals: Default::default(),
            vtables: Default::default(),
            sketches: Vec::new(),
        }
    }

    pub fn emitter<'e>(&'e mut self, out: &'e mut FunctionBuilder) -> Emitter<'e, 'a> {
        Emitter::new(self, out)
    }

    /// Writes the body of every function that has been asked for, and of all that those call.
    pub fn drain(&mut self) {
        loop {
            while let Some((instance, callee)) = self.pending.pop_front() {
                self.define_with_puns(instance, callee);
            }
            self.fill_vtables();
            if self.pending.is_empty() {
                break;
            }
        }
    }

    /// Lowers what is left, and what is exported to C. Gives Rust's side of what they share.
    pub fn finish(mut self) -> Interface {
        self.request_exports();
        self.drain_with_puns();
        self.skip_unsupported_dependencies();
        self.drain_with_puns();
        self.complete_observations();
        self.complete_tags();
        self.add_spellings();
        self.complete_sketches();
        self.interface()
    }

    /// Runs `question`, unless questions that need each other are going round in a circle.
    fn nested<T>(&mut self, question: impl FnOnce(&mut Self) -> T) -> Option<T> {
        const DEEPEST: u32 = 96;
        self.depth += 1;
        let answer = (self.depth < DEEPEST).then(|| question(self));
        self.depth -= 1;
        answer
    }
}
