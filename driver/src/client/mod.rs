//! Writes the most general client: IR that stands for every safe caller of the selected crates.
//!
//! A value of a type with hidden state is made by any constructor and then goes through any sequence
//! of operations, so the invariant of that loop is the type's. Whatever a safe caller could do that
//! this code does not is recorded as a gap in the function concerned, which is then never proved.
//! `docs/client.md` describes the whole.

mod arguments;
mod calls;
mod containers;
mod coverage;
mod endings;
mod exports;
mod handles;
mod invariants;
mod invoke;
mod owners;
mod results;
mod roots;
mod routines;
mod statics;
mod story;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use shapecheck_ir::{FunctionId, SourceFunctionId, SpanId, Text};

use self::calls::Call;
use self::handles::Family;
use self::routines::Routine;
pub use self::statics::Clients;
use crate::lowering::{Lowerer, Place};
use crate::model::{DefId, Ty};
use crate::store::Store;
use crate::survey::Survey;

/// An index into [`Survey::entries`].
type EntryId = usize;

struct Client<'a, 'l> {
    store: &'a Store,
    survey: &'a Survey<'a>,
    lowerer: &'a mut Lowerer<'l>,
    /// By entry, and by the type that it is used for.
    calls: FxHashMap<(EntryId, Option<Ty>), Vec<Rc<Call>>>,
    routines: FxHashMap<Routine, FunctionId>,
    /// By each of their types. `None` for a type whose values are kept apart.
    families: FxHashMap<Ty, Option<Rc<Family>>>,
    /// The entries that some operation calls.
    covered: BTreeSet<EntryId>,
    /// The entries that could not be called for some type, with the reason.
    failed: BTreeMap<EntryId, Text>,
    /// The entries whose operations are not supported.
    unsupported: BTreeSet<EntryId>,
    /// What the root being written has come across.
    current: RootNotes,
    /// How many routines are being written, each for the sake of the one before.
    depth: usize,
    /// The types that those routines are for.
    subjects: Vec<Ty>,
    /// How many parts of the value in use have been gone through.
    parts_used: usize,
    clients: Clients,
}

#[derive(Default)]
struct RootNotes {
    /// Types that its operations return, and that it should also build and use.
    returned: Vec<Ty>,
    /// Whether some method exists only for parameters that are `Copy`.
    needs_copy: bool,
}

/// What the client may do with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Access {
    Shared,
    Mutable,
    Owned,
}

/// A value that the client calls methods on, as far as it matters to the code that does so.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Subject {
    ty: Ty,
    access: Access,
    lender: Option<Lender>,
}

/// The value that a subject borrows from, such as an iterator's list.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Lender {
    ty: Ty,
    /// Whether its `&self` methods may still be called.
    is_shared: bool,
    /// Whether the client may replace it once the subject is gone.
    is_replaceable: bool,
}

/// A subject within one routine.
#[derive(Clone)]
struct Target {
    subject: Subject,
    place: Place,
    lender: Option<Place>,
}

/// Adds the roots for the surveyed crates to the lowerer's program.
pub fn write(survey: &Survey, lowerer: &mut Lowerer) -> Clients {
    let mut client = Client {
        store: survey.store,
        survey,
        lowerer,
        calls: FxHashMap::default(),
        routines: FxHashMap::default(),
        families: FxHashMap::default(),
        covered: BTreeSet::new(),
        failed: BTreeMap::new(),
        unsupported: BTreeSet::new(),
        current: RootNotes::default(),
        depth: 0,
        subjects: Vec::new(),
        parts_used: 0,
        clients: Clients::default(),
    };
    let roots = client.write_roots();
    client.lowerer.drain();
    client.record_gaps();
    client.record_forwarders();
    client.record_unchecked_invariants();
    client.add_roots(roots);
    client.add_exports();
    client.list_unsafe_code();
    client.clients
}

impl Subject {
    fn owned(ty: &Ty) -> Subject {
        Subject { ty: ty.clone(), access: Access::Owned, lender: None }
    }
}

impl Client<'_, '_> {
    fn source(&self, def: DefId) -> Option<SourceFunctionId> {
        self.lowerer.sources.function(self.store, def)
    }

    fn forwards(&self, entry: EntryId) -> bool {
        self.survey.forwarders.contains_key(&self.survey.entries[entry].def)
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
