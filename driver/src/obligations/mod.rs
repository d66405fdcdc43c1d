//! Writes the obligations of the selected crates, from their types.
//!
//! A [context](context) is a few variables of a safe caller, with what each borrows from the others. A
//! [step](steps) is one thing that the caller can do in a context. It [produces](produce) the other
//! arguments, makes its call, and [consumes](consume) all that is left, which leads to further
//! contexts. Each context has an invariant, and each step is an obligation.
//!
//! Guarantees that whatever a safe caller can do is a series of steps, or else that some step ends
//! in `Unsupported` or some function has a gap. `docs/obligations.md` describes the whole.

mod actions;
mod call;
mod closures;
mod constants;
mod consume;
mod containers;
mod context;
mod coverage;
mod drop_check;
mod exports;
mod ghosts;
mod instances;
mod invariants;
mod items;
mod overlaps;
mod pools;
mod produce;
mod reentry;
mod roots;
mod runs;
mod scene;
mod seeds;
mod sketches;
mod statics;
mod steps;
mod story;
mod threads;
mod unsafe_methods;
mod uses;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_interp::script::Script;
use shapecheck_ir::{SourceFunctionId, SpanId, Text};

use self::context::Contexts;
use self::instances::Call;
use self::pools::Family;
pub use self::roots::Steps;
use self::steps::Draft;
use crate::api::{Api, adt_of};
use crate::lowering::choices::{choose, give_up_proof};
use crate::lowering::{Lowerer, Unfit};
use crate::model::{DefId, Ty};
use crate::store::Store;

/// An index into [`Api::entries`].
type EntryId = usize;

/// The instances of an entry, or why it has none.
type Calls = Result<Vec<Rc<Call>>, Unfit>;

struct Writer<'a, 'l> {
    store: &'a Store,
    api: &'a Api<'a>,
    lowerer: &'a mut Lowerer<'l>,
    /// By entry, and by the type of its signature that is given, with what that is.
    calls: FxHashMap<(EntryId, Option<(Ty, Ty)>), Calls>,
    contexts: Contexts,
    /// The instances of abstract types whose constructors have their steps.
    instances: Vec<Ty>,
    /// What proofs of the instances that were chosen since then take for granted.
    assumptions: Vec<Text>,
    /// Whether some method of those exists only for parameters that are `Copy`.
    needs_copy: bool,
    /// The callees of the steps that start from nothing.
    started: FxHashSet<shapecheck_ir::FunctionId>,
    /// By each of their types. `None` for a type whose values are kept apart.
    families: FxHashMap<Ty, Option<Rc<Family>>>,
    /// The same, by the type of their pool.
    pools: FxHashMap<Ty, Rc<Family>>,
    /// The entries that some step calls.
    covered: BTreeSet<EntryId>,
    /// The entries that could not be called for some type, with the reason.
    failed: BTreeMap<EntryId, Text>,
    /// Whether the steps are those of the abstractions inside a library.
    is_internal: bool,
    /// Which sample the steps are of, if they are only for runs.
    sample: Option<u8>,
    /// The entries that get samples, each with its type if it is a sample of one.
    sampled: Vec<(EntryId, Option<DefId>)>,
    /// By the callee that takes them.
    closures: FxHashMap<shapecheck_ir::FunctionId, closures::Closures>,
    hooks: reentry::Hooks,
    story: story::Story,
    draft: Draft,
    steps: Steps,
}

/// What a caller may do with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Access {
    Shared,
    Mutable,
    Owned,
}

/// Adds the steps for the crates' API to the lowerer's program.
pub fn write(api: &Api, lowerer: &mut Lowerer) -> (Steps, Script) {
    let nowhere = lowerer.sources.span(lowerer.program, &crate::model::Span::nowhere(), None);
    let steps =
        Steps { stack: Some(runs::Stack::new(lowerer.program, nowhere)), ..Steps::default() };
    let mut writer = Writer {
        store: api.store,
        api,
        lowerer,
        calls: FxHashMap::default(),
        contexts: Contexts::default(),
        instances: Vec::new(),
        assumptions: Vec::new(),
        needs_copy: false,
        started: FxHashSet::default(),
        families: FxHashMap::default(),
        pools: FxHashMap::default(),
        covered: BTreeSet::new(),
        failed: BTreeMap::new(),
        is_internal: false,
        sample: None,
        sampled: Vec::new(),
        closures: FxHashMap::default(),
        hooks: reentry::Hooks::default(),
        story: story::Story::default(),
        draft: Draft::default(),
        steps,
    };
    for is_internal in [false, true] {
        writer.is_internal = is_internal;
        writer.write_steps();
    }
    writer.is_internal = false;
    writer.check_thread_impls();
    writer.lowerer.drain();
    let trusts = writer.trusted();
    writer.try_unsafe_methods(&writer.open_exports(&trusts));
    writer.complete_steps();
    writer.record_gaps();
    writer.write_samples();
    writer.lowerer.drain();
    writer.connect_hooks();
    writer.sketch_steps();
    writer.record_safe_callers();
    writer.record_unchecked_invariants();
    writer.add_exports(&trusts);
    writer.list_unsafe_code();
    writer.steps.own_globals.extend(writer.lowerer.symbol_globals());
    let script = writer.complete_script();
    (writer.steps, script)
}

impl Writer<'_, '_> {
    fn source(&self, def: DefId) -> Option<SourceFunctionId> {
        self.lowerer.sources.function(self.store, def)
    }

    /// Whether the caller treats values of the type as opaque, and uses them through their methods.
    fn is_abstract(&self, ty: &Ty) -> bool {
        self.api.is_abstract(ty)
            && (self.is_internal || adt_of(ty).is_some_and(|adt| !self.api.is_internal(adt)))
    }

    fn holds_abstract(&self, ty: &Ty) -> bool {
        ty.any(&mut |part| self.is_abstract(part))
    }

    /// The item's signature, as code for which that item answers.
    fn span(&mut self, def: DefId) -> SpanId {
        let (sources, source) = (self.lowerer.sources, self.source(def));
        sources.span(self.lowerer.program, &sources.own_span(self.store, def), source)
    }

    fn pointer_size(&self) -> u8 {
        self.lowerer.program.target.pointer_size
    }
}
