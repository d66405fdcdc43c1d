//! Looks over the selected crates before anything is lowered: where the unsafe code is, which types
//! it relies on, and which functions safe code outside a type's module can call.

mod checkers;
mod drop_check;
mod effects;
mod entries;
mod lifetimes;
mod promises;
mod readers;
mod safe_callers;
mod sharing;
mod threads;
mod types;
mod variance;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::drop_check::DropUse;
pub use self::effects::CallGraph;
pub use self::entries::Entry;
pub use self::lifetimes::{
    Carriers, Lifetimes, STATIC, carriers, leaves, mutability, outer_carriers, peel, slots,
};
use self::safe_callers::SafeCaller;
pub use self::threads::{Race, ThreadSafety};
pub use self::types::{adt_of, adts_in, field_types, is_cell, is_open, is_raw_pointer};
use crate::model::{CrateId, DefId, ItemKind, Span, Ty, TyKind, Visibility};
use crate::store::{CrateKind, Store};

pub struct Api<'s> {
    pub store: &'s Store,
    pub graph: CallGraph<'s>,
    selected: Vec<CrateId>,
    /// Every item of the selected crates, in the order of the source.
    items: Vec<DefId>,
    /// The functions with a body, and the constants and statics that have unsafe code.
    pub functions: Vec<DefId>,
    /// What other crates can name, or get a value of.
    exported: FxHashSet<DefId>,
    /// The bodies that hold an unsafe operation or lead to one.
    reaches_unsafe: FxHashSet<DefId>,
    /// The types whose fields unsafe code relies on.
    sensitive: FxHashSet<DefId>,
    /// The types with hidden state that a caller gets from functions, and calls methods on.
    abstract_types: FxHashSet<DefId>,
    /// The abstract types that a caller can come by.
    obtainable: FxHashSet<DefId>,
    /// In the order of the source.
    pub entries: Vec<Entry>,
    pub safe_callers: BTreeMap<DefId, SafeCaller>,
    answers: RefCell<FxHashMap<(sharing::Question, DefId), bool>>,
    variances: RefCell<FxHashMap<DefId, Vec<bool>>>,
}

impl<'s> Api<'s> {
    pub fn new(store: &'s Store) -> Api<'s> {
        let selected = store.selected();
        let items: Vec<DefId> = selected.iter().flat_map(|&krate| store.items(krate)).collect();
        let has_code = |&def: &DefId| match &store.item(def).kind {
            ItemKind::Function(function) => function.has_body,
            _ => store.has_unsafe_block(def),
        };
        let mut api = Api {
            store,
            graph: CallGraph::new(store, &items),
            selected,
            functions: items.iter().copied().filter(has_code).collect(),
            items,
            exported: FxHashSet::default(),
            reaches_unsafe: FxHashSet::default(),
            sensitive: FxHashSet::default(),
            abstract_types: FxHashSet::default(),
            obtainable: FxHashSet::default(),
            entries: Vec::new(),
            safe_callers: BTreeMap::new(),
            answers: RefCell::default(),
            variances: RefCell::default(),
        };
        api.exported = api.find_exported();
        api.reaches_unsafe = api.find_reaching_unsafe();
        api.sensitive = api.find_sensitive();
        api.find_entries();
        api.safe_callers = api.find_safe_callers();
        api
    }

    pub fn is_selected(&self, def: DefId) -> bool {
        self.selected.contains(&self.store.crate_of(def))
    }

    /// Whether the function gets a verdict.
    pub fn is_checked(&self, function: DefId) -> bool {
        self.reaches_unsafe.contains(&function)
            || self.with_closures(function).into_iter().any(|body| {
                let effects = self.graph.effects(body);
                effects.writes.iter().any(|adt| self.sensitive.contains(adt))
                    || effects.is_unreadable
                        && self.self_type(function).is_some_and(|adt| self.is_sensitive(adt))
            })
    }

    /// Those of the selected crates.
    pub fn impls_of(&self, trait_def: DefId) -> Vec<DefId> {
        let is_it = |&def: &DefId| {
            let item = self.store.item(def);
            item.as_impl()
                .and_then(|it| it.trait_ref.as_ref())
                .is_some_and(|it| it.def == trait_def)
        };
        self.items.iter().copied().filter(is_it).collect()
    }

    pub fn is_sensitive(&self, adt: DefId) -> bool {
        self.sensitive.contains(&adt)
    }

    /// Whether a caller treats values of the type as opaque, and uses them through their methods.
    pub fn is_abstract(&self, ty: &Ty) -> bool {
        adt_of(ty).is_some_and(|adt| self.abstract_types.contains(&adt))
    }

    /// Whether only the library's own code can name the item or get a value of it.
    pub fn is_internal(&self, def: DefId) -> bool {
        self.is_in_library(def) && !self.is_exported(def)
    }

    /// Whether another crate can call the function, or name or get the type.
    pub fn is_exported(&self, def: DefId) -> bool {
        self.is_exported_given(def, &self.exported)
    }

    fn is_exported_given(&self, def: DefId, exported: &FxHashSet<DefId>) -> bool {
        let item = self.store.item(def);
        let is_open = |def: &DefId| !self.is_selected(*def) || exported.contains(def);
        let container = item.parent.map(|parent| self.store.item(parent));
        match container.as_ref().map(|container| &container.kind) {
            _ if item.as_function().is_some_and(|function| function.symbol.is_some()) => true,
            Some(ItemKind::Impl(definition)) => {
                let mut header = adts_in(&definition.self_ty);
                header.extend(definition.trait_ref.as_ref().map(|trait_ref| trait_ref.def));
                self.is_in_library(def)
                    && item.visibility == Visibility::Public
                    && header.iter().all(is_open)
            }
            Some(ItemKind::Trait(_)) => {
                item.parent.is_some_and(|parent| exported.contains(&parent))
            }
            _ => exported.contains(&def),
        }
    }

    fn is_in_library(&self, def: DefId) -> bool {
        self.store.crate_kind(self.store.crate_of(def)) == CrateKind::Library
    }

    /// The function, and the closures and constants that are part of it.
    fn with_closures(&self, function: DefId) -> Vec<DefId> {
        self.graph.reach([function], |def| {
            self.store.is_anonymous(def) && self.enclosing_item(def) == function
        })
    }

    /// The item that a closure or an anonymous constant is part of; any other item itself.
    pub fn enclosing_item(&self, def: DefId) -> DefId {
        let mut ancestors = std::iter::successors(Some(def), |&def| self.store.parent(def));
        ancestors.find(|&def| !self.store.is_anonymous(def)).unwrap_or(def)
    }

    /// The type that the function is a method of, or is nested in a method of.
    fn self_type(&self, function: DefId) -> Option<DefId> {
        let ancestors =
            std::iter::successors(self.store.parent(function), |&def| self.store.parent(def));
        ancestors.filter_map(|def| adt_of(peel(&self.store.item(def).as_impl()?.self_ty))).last()
    }

    fn holds_unsafe(&self, body: DefId) -> bool {
        let owner = self.enclosing_item(body);
        self.store.has_unsafe_block(owner)
            || self
                .store
                .item(owner)
                .as_function()
                .is_some_and(|function| function.signature.is_unsafe)
            || self.graph.effects(body).calls_foreign
    }

    /// Every body of the selected crates that a function leads to.
    fn bodies(&self) -> Vec<DefId> {
        self.graph.reach(self.functions.iter().copied(), |def| self.is_selected(def))
    }

    fn find_reaching_unsafe(&self) -> FxHashSet<DefId> {
        let bodies = self.bodies();
        let mut callers = FxHashMap::<_, Vec<_>>::default();
        for &body in &bodies {
            for &callee in &self.graph.effects(body).callees {
                callers.entry(callee).or_default().push(body);
            }
        }
        let is_unreadable = |body| {
            self.graph.effects(body).is_unreadable && self.store.item(body).as_function().is_some()
        };
        let mut pending: Vec<DefId> = bodies
            .into_iter()
            .filter(|&body| self.holds_unsafe(body) || is_unreadable(body))
            .collect();
        let mut reaching = FxHashSet::default();
        while let Some(body) = pending.pop() {
            if reaching.insert(body) {
                pending.extend(callers.get(&body).into_iter().flatten());
            }
        }
        reaching
    }

    /// The types whose fields are used by unsafe code, by what that calls, and by what hands values
    /// to private functions with unsafe code; and the types that those hold.
    fn find_sensitive(&self) -> FxHashSet<DefId> {
        let bodies = self.bodies();
        let unsafe_bodies: Vec<DefId> =
            bodies.iter().copied().filter(|&body| self.holds_unsafe(body)).collect();
        let feeds_unsafe = |body: &DefId| {
            self.graph.effects(*body).callees.iter().any(|callee| {
                unsafe_bodies.contains(callee)
                    && self.store.item(*callee).visibility == Visibility::Private
            })
        };
        let mut relying =
            self.graph.reach(unsafe_bodies.iter().copied(), |def| self.is_selected(def));
        relying.extend(bodies.into_iter().filter(feeds_unsafe));
        let mut pending: Vec<DefId> =
            relying.iter().flat_map(|&body| self.graph.effects(body).reads.clone()).collect();
        let mentioned =
            unsafe_bodies.iter().flat_map(|&body| self.graph.effects(body).mentions.clone());
        pending
            .extend(mentioned.filter(|&adt| self.is_selected(adt) && self.has_pointer_field(adt)));

        let mut sensitive = FxHashSet::default();
        while let Some(adt) = pending.pop() {
            if self.is_selected(adt)
                && !self.is_plain_data(adt)
                && !self.is_carrier(adt)
                && sensitive.insert(adt)
            {
                let held =
                    field_types(self.store, adt).iter().flat_map(adts_in).collect::<Vec<_>>();
                pending.extend(
                    held.into_iter()
                        .filter(|&held| self.is_selected(held) && self.has_pointer_field(held)),
                );
            }
        }
        sensitive
    }

    fn has_pointer_field(&self, adt: DefId) -> bool {
        field_types(self.store, adt)
            .iter()
            .any(|ty| ty.any(&mut |part| is_raw_pointer(self.store, part)))
    }

    /// Whether each field is a number, or of another type of the selected crates with no parameters.
    pub fn has_plain_fields(&self, adt: DefId) -> bool {
        field_types(self.store, adt).iter().all(|ty| match ty.kind() {
            TyKind::Adt { def, args, .. } => self.is_selected(*def) && args.is_empty(),
            kind => matches!(kind, TyKind::Bool | TyKind::Char | TyKind::Int(_)),
        })
    }

    fn has_hidden_field(&self, adt: DefId) -> bool {
        let item = self.store.item(adt);
        let mut fields = item
            .as_adt()
            .into_iter()
            .flat_map(|adt| &adt.variants)
            .flat_map(|variant| &variant.fields);
        fields.any(|field| field.visibility != Visibility::Public)
            || item.as_adt().is_some_and(|adt| adt.is_non_exhaustive)
    }

    pub fn has_only_hidden_fields(&self, adt: DefId) -> bool {
        let item = self.store.item(adt);
        let mut fields =
            item.as_adt().into_iter().flat_map(|adt| &adt.variants).flat_map(|it| &it.fields);
        fields.all(|field| field.visibility != Visibility::Public)
    }

    /// The selected crates' types that a value of `ty` may hold, at any depth.
    pub fn held_by(&self, ty: &Ty) -> BTreeSet<DefId> {
        self.held_through(adts_in(ty), |_| true)
    }

    /// The abstract types in the fields of the plain records that `ty` mentions, as a name is in a `Vec<Person>`.
    pub fn held_by_records(&self, ty: &Ty) -> BTreeSet<DefId> {
        let is_record = |adt: &DefId| !self.abstract_types.contains(adt);
        let records = adts_in(ty).into_iter().filter(is_record).collect();
        self.held_through(records, is_record).into_iter().filter(|it| !is_record(it)).collect()
    }

    pub(super) fn held_through(
        &self,
        mut pending: Vec<DefId>,
        enter: impl Fn(&DefId) -> bool,
    ) -> BTreeSet<DefId> {
        let mut held = BTreeSet::new();
        while let Some(adt) = pending.pop() {
            if self.is_selected(adt) && held.insert(adt) && enter(&adt) {
                pending.extend(field_types(self.store, adt).iter().flat_map(adts_in));
            }
        }
        held
    }

    /// Whether the type has no invariant, since its users may give its fields any values.
    fn is_plain_data(&self, adt: DefId) -> bool {
        !self.has_hidden_field(adt)
            && (self.exported.contains(&adt) || !self.has_pointer_field(adt))
    }

    fn find_exported(&self) -> FxHashSet<DefId> {
        let libraries = self
            .selected
            .iter()
            .filter(|&&krate| self.store.crate_kind(krate) == CrateKind::Library);
        let mut exported: FxHashSet<DefId> = libraries
            .flat_map(|&krate| Vec::from_iter(self.store.exports(krate).keys().copied()))
            .collect();
        loop {
            let mut shown = Vec::new();
            for &def in self.items.iter().filter(|&&def| self.is_exported_given(def, &exported)) {
                match &self.store.item(def).kind {
                    ItemKind::Function(function) if function.symbol.is_none() => {
                        shown.extend(
                            function
                                .signature
                                .inputs
                                .iter()
                                .chain([&function.signature.output])
                                .flat_map(adts_in),
                        );
                    }
                    // A bound on the trait lets any crate call the methods of its supertraits.
                    ItemKind::Trait(_) => {
                        let bounds = self.store.item(def).generics.bounds.clone();
                        shown.extend(bounds.iter().map(|bound| bound.trait_ref.def));
                    }
                    ItemKind::Alias { ty, .. } => shown.extend(ty.iter().flat_map(adts_in)),
                    ItemKind::Adt(adt) => {
                        let fields = adt.variants.iter().flat_map(|variant| &variant.fields);
                        shown.extend(
                            fields
                                .filter(|field| field.visibility == Visibility::Public)
                                .flat_map(|field| adts_in(&field.ty)),
                        );
                    }
                    _ => {}
                }
            }
            shown.retain(|adt| {
                self.is_selected(*adt)
                    && !exported.contains(adt)
                    && self.store.item(*adt).visibility == Visibility::Public
            });
            if shown.is_empty() {
                return exported;
            }
            exported.extend(shown);
        }
    }

    /// The type, and the abstract types that its methods lead to.
    pub fn family(&self, adt: DefId) -> BTreeSet<DefId> {
        let mut results = BTreeMap::<DefId, Vec<DefId>>::new();
        for entry in &self.entries {
            for &(_, subject) in &entry.subjects {
                results.entry(subject).or_default().extend(adts_in(&entry.signature.output));
            }
        }
        let (mut family, mut pending) = (BTreeSet::new(), vec![adt]);
        while let Some(adt) = pending.pop() {
            if self.abstract_types.contains(&adt) && family.insert(adt) {
                pending.extend(results.get(&adt).into_iter().flatten());
            }
        }
        family
    }

    /// Where the function's own code gives a reference that the compiler has not checked: the last
    /// unsafe operation that makes one of the result's type, or else the call of a closure that
    /// is given one, or else the result itself. If the result
    /// has no reference, the last unsafe operation.
    pub fn unsafe_source(&self, function: DefId) -> Option<Span> {
        let item = self.store.item(function);
        let output = &item.as_function()?.signature.output;
        let is_reference = |ty: &Ty| mutability(ty).is_some();
        let effects: Vec<_> =
            self.with_closures(function).into_iter().map(|it| self.graph.effects(it)).collect();
        let sources = || {
            effects
                .iter()
                .flat_map(|it| &it.unsafe_sources)
                .filter(|it| it.1.file == item.span.file)
        };
        let rank = |(ty, span): &&(Ty, Span)| {
            let is_given =
                ty.any(&mut |part| is_reference(part) && output.any(&mut |it| it == part));
            (is_given, ty.any(&mut |part| is_reference(part)), span.end)
        };
        let best = sources().max_by_key(rank)?;
        let is_passed =
            |it: &&(Ty, Span)| is_reference(&best.0) && it.0.any(&mut |part| *part == best.0);
        let passed =
            effects[0].callbacks.iter().find(is_passed).filter(|it| it.1.file == item.span.file);
        if let Some((_, span)) = passed.filter(|_| !rank(&best).0) {
            return Some(span.clone());
        }
        let result = effects[0].result.as_ref().filter(|it| it.file == item.span.file);
        let result =
            result.filter(|_| !rank(&best).0 && output.any(&mut |part| is_reference(part)));
        Some(result.unwrap_or(&best.1).clone())
    }

    /// The type with its own parameters as arguments.
    pub fn generic_type(&self, adt: DefId) -> Ty {
        Ty::adt(adt, self.store.item(adt).generics.identity())
    }

    pub fn has_lifetimes(&self, adt: DefId) -> bool {
        !self.store.item(adt).generics.lifetimes.is_empty()
    }
}
