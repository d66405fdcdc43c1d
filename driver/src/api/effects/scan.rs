//! Reads the effects of one body off its MIR. Every answer errs towards "it may".

use std::mem::take;

use rustc_hash::FxHashSet;

use super::{CallGraph, Effects};
use crate::api::mutability;
use crate::api::types::{adt_of, adts_in, is_address, is_cell, is_open, is_raw_pointer};
use crate::model::{
    AdtKind, AggregateKind, Body, CastKind, ConstValue, DefId, ItemKind, Local, Operand, Place,
    Projection, Rvalue, Statement, StatementKind, TerminatorKind, TraitRef, Ty, TyKind, ValuePath,
};
use crate::store::Store;

/// Functions of std that are unsafe, or belong to a cell, and yet change nothing.
const ONLY_READ: &[&str] = &[
    "add",
    "as_ptr",
    "as_ref",
    "assume_init_ref",
    "byte_add",
    "byte_sub",
    "from_ptr",
    "from_raw_parts",
    "from_utf8_unchecked",
    "get",
    "get_unchecked",
    "load",
    "new",
    "new_unchecked",
    "offset",
    "offset_from",
    "sub",
    "unreachable_unchecked",
    "unwrap_unchecked",
];

/// What lets safe code lose a value without dropping it, besides raw pointers and unions.
const LEAKING_TYPES: &[&str] = &["Arc", "ManuallyDrop", "MaybeUninit", "Rc"];
const LEAKING_FUNCTIONS: &[&str] = &["forget", "leak"];

/// Methods of the collections that run no code of their keys or hashers.
const IGNORE_KEYS: &[&str] = &["capacity", "hasher", "is_empty", "iter", "keys", "len", "values"];

pub(super) struct Scan<'a> {
    pub graph: &'a CallGraph<'a>,
    pub body: &'a Body,
    /// The raw pointers by which rustc dereferences a `Box`, which shares nothing.
    pub box_pointers: FxHashSet<Local>,
    pub effects: Effects,
}

impl Scan<'_> {
    pub(super) fn run(mut self) -> Effects {
        for local in &self.body.locals {
            self.effects.may_leak |=
                local.ty.any(&mut |part| may_lose_value(self.graph.store, part));
            self.effects.mentions.extend(adts_in(&local.ty));
            local.ty.walk(&mut |ty| {
                if let TyKind::Closure { def, .. } = ty.kind() {
                    self.effects.callees.insert(*def);
                } else if is_raw_pointer(self.graph.store, ty) {
                    self.effects.exposes.extend(adts_in(ty));
                }
            });
        }
        for block in &self.body.blocks {
            for statement in &block.statements {
                self.statement(&statement.kind);
            }
            self.leave_block(&block.terminator.kind);
            self.note_unsafe_sources(block);
        }
        let store = self.graph.store;
        self.effects.callees.retain(|&callee| store.crate_of(callee) != store.models());
        self.effects
    }

    fn note_unsafe_sources(&mut self, block: &crate::model::BasicBlock) {
        let mut made = Vec::new();
        for Statement { kind, span } in &block.statements {
            match kind {
                StatementKind::Assign(dest, Rvalue::Ref { place, .. })
                    if self.is_through_pointer(place) =>
                {
                    made.push((dest, span))
                }
                StatementKind::Assign(dest, Rvalue::Cast { kind: CastKind::Transmute, .. })
                    if !self.box_pointers.contains(&dest.local) =>
                {
                    made.push((dest, span))
                }
                _ => {}
            }
        }
        if let TerminatorKind::Call { callee, dest, .. } = &block.terminator.kind
            && let TyKind::FnItem(path) = self.body.operand_ty(callee).kind()
            && !self.body.safe_functions.contains(path)
        {
            made.push((dest, &block.terminator.span));
        }
        if let TerminatorKind::Call { callee, .. } = &block.terminator.kind
            && let TyKind::FnItem(ValuePath::Trait { trait_ref, .. }) =
                self.body.operand_ty(callee).kind()
            && let [callable, arguments] = &trait_ref.args[..]
            && matches!(callable.kind(), TyKind::Param { .. })
        {
            self.effects.callbacks.push((arguments.clone(), block.terminator.span.clone()));
        }
        for (dest, span) in made {
            let ty = self.body.place_ty(dest);
            let is_value = !ty.any(&mut |it| {
                matches!(it.kind(), TyKind::Ref { .. }) || is_raw_pointer(self.graph.store, it)
            });
            self.effects.duplicates |= is_value && is_open(&ty);
            self.effects.unsafe_sources.push((ty, span.clone()));
        }
        let assigned = block
            .statements
            .iter()
            .filter(|it| matches!(&it.kind, StatementKind::Assign(dest, _) if dest.local == 0));
        let called =
            matches!(&block.terminator.kind, TerminatorKind::Call { dest, .. } if dest.local == 0);
        let results = assigned.map(|it| &it.span).chain(called.then_some(&block.terminator.span));
        self.effects.result =
            results.chain(&self.effects.result).max_by_key(|span| span.end).cloned();
    }

    fn is_through_pointer(&self, place: &Place) -> bool {
        let is_raw = |(ty, step): (Ty, _)| {
            step == &Projection::Deref && !matches!(ty.kind(), TyKind::Ref { .. })
        };
        let opens_box = usize::from(self.box_pointers.contains(&place.local));
        self.steps(place).skip(opens_box).any(is_raw)
    }

    fn statement(&mut self, statement: &StatementKind) {
        match statement {
            StatementKind::Assign(place, value) => {
                self.place(place, true);
                self.rvalue(value, place);
            }
            StatementKind::SetDiscriminant { place, .. } => self.place(place, true),
            StatementKind::Mention(place) => self.place(place, false),
            StatementKind::StorageLive(_) | StatementKind::StorageDead(_) => {}
            StatementKind::Assume(operand) => self.operand(operand),
            StatementKind::CopyNonOverlapping { .. } => self.unknown(),
            StatementKind::Unknown(_) => self.unknown(),
        }
    }

    fn unknown(&mut self) {
        (self.effects.mutates, self.effects.calls_back, self.effects.conjures) = (true, true, true);
        self.effects.is_partly_unread = true;
    }

    fn use_static(&mut self, def: DefId) {
        // A foreign static has no body that could be read.
        if !matches!(&self.graph.store.item(def).kind, ItemKind::Static(own) if own.is_foreign) {
            self.effects.callees.insert(def);
        }
        self.effects.conjures = true;
    }

    fn rvalue(&mut self, rvalue: &Rvalue, dest: &Place) {
        match rvalue {
            Rvalue::Use(operand) | Rvalue::Repeat(operand, _) | Rvalue::Unary(_, operand) => {
                self.operand(operand)
            }
            Rvalue::Ref { mutable, place } | Rvalue::RawPtr { mutable, place } => {
                self.place(place, *mutable);
                if is_cell(self.graph.store, &self.body.place_ty(place)) {
                    let owners = self.owners_of(place);
                    self.effects.writes.extend(owners);
                }
            }
            Rvalue::Discriminant(place) => {
                self.place(place, false);
                self.effects.reads.extend(adt_of(&self.body.place_ty(place)));
            }
            Rvalue::ThreadLocal(def) => self.use_static(*def),
            Rvalue::DebugAssertions => {}
            Rvalue::Cast { kind, operand, ty } => {
                self.operand(operand);
                let from = self.body.operand_ty(operand);
                self.effects.conjures |= *kind == CastKind::IntToPtr
                    || *kind == CastKind::Transmute && !is_raw_pointer(self.graph.store, &from);
                self.effects.erases |= is_open(&from)
                    && ty.any(&mut |part| {
                        matches!(part.kind(), TyKind::Dyn { .. } | TyKind::FnPtr(_))
                    });
                if *kind == CastKind::Transmute {
                    self.effects
                        .exposes
                        .extend([ty, &self.body.operand_ty(operand)].into_iter().flat_map(adts_in));
                }
                if *kind == CastKind::Unsize
                    && ty.any(&mut |part| matches!(part.kind(), TyKind::Dyn { .. }))
                {
                    self.hand_over(&self.body.operand_ty(operand), false);
                }
            }
            Rvalue::Binary(_, left, right) => {
                [left, right].into_iter().for_each(|operand| self.operand(operand))
            }
            Rvalue::Aggregate(kind, operands) => {
                operands.iter().for_each(|operand| self.operand(operand));
                if matches!(kind, AggregateKind::Adt { .. } | AggregateKind::Union { .. }) {
                    self.effects.writes.extend(adt_of(&self.body.place_ty(dest)));
                }
            }
            Rvalue::Unknown(_) => self.unknown(),
        }
    }

    /// Also notes which locals the effects of a call or a drop go through.
    fn leave_block(&mut self, terminator: &TerminatorKind) {
        let places = match terminator {
            TerminatorKind::Call { args, .. } => args.iter().map(Operand::place).collect(),
            TerminatorKind::Drop { place, .. } => vec![Some(place)],
            _ => Vec::new(),
        };
        let (mutated, called) = (take(&mut self.effects.mutates), take(&mut self.effects.callees));
        self.terminator(terminator);
        let Effects { mutates, callees, written, passed, .. } = &mut self.effects;
        for (position, place) in places.into_iter().enumerate() {
            let Some(place) = place else { continue };
            let is_source =
                matches!(self.body.place_ty(place).kind(), TyKind::Ptr { mutable: false, .. });
            written.extend((*mutates && !is_source).then_some(place.local));
            callees
                .iter()
                .for_each(|&it| _ = passed.entry(it).or_default().insert((position, place.local)));
        }
        if matches!(terminator, TerminatorKind::Call { .. }) {
            callees.iter().for_each(|&it| _ = passed.entry(it).or_default());
        }
        *mutates |= mutated;
        callees.extend(called);
    }

    fn terminator(&mut self, terminator: &TerminatorKind) {
        match terminator {
            TerminatorKind::Goto(_)
            | TerminatorKind::Return
            | TerminatorKind::Unreachable
            | TerminatorKind::Resume
            | TerminatorKind::Terminate => {}
            TerminatorKind::Switch { value: operand, .. }
            | TerminatorKind::Assert { condition: operand, .. } => {
                self.operand(operand);
            }
            TerminatorKind::Drop { place, .. } => {
                self.place(place, true);
                let ty = self.body.place_ty(place);
                self.effects.calls_back |= is_open(&ty);
                self.effects.callees.extend(self.graph.destructors(&ty));
            }
            TerminatorKind::Call { callee, args, dest, .. } => {
                if !matches!(self.body.operand_ty(callee).kind(), TyKind::FnItem(_)) {
                    // It may be a function of the crate's, as in a hand-made vtable.
                    let is_raw = |arg| is_raw_pointer(self.graph.store, &self.body.operand_ty(arg));
                    self.effects.mutates |= args.iter().any(is_raw);
                    self.effects.calls_back = true;
                }
                // That is how `Box::into_raw` and its like give up what they own.
                let result = self.body.place_ty(dest);
                self.effects.may_leak |= result.any(&mut |it| is_raw_pointer(self.graph.store, it));
                self.place(dest, true);
                std::iter::once(callee).chain(args).for_each(|operand| self.operand(operand));
            }
            TerminatorKind::Unknown(_) => self.unknown(),
        }
    }

    /// The types whose fields the place goes through.
    fn owners_of(&self, place: &Place) -> Vec<DefId> {
        self.steps(place)
            .filter(|(_, step)| matches!(step, Projection::Field(..)))
            .filter_map(|(ty, _)| adt_of(&ty))
            .collect()
    }

    /// Each projection, with the type that it applies to.
    fn steps<'p>(&'p self, place: &'p Place) -> impl Iterator<Item = (Ty, &'p Projection)> {
        place.projections.iter().enumerate().map(|(count, step)| {
            let base =
                Place { local: place.local, projections: place.projections[..count].to_vec() };
            (self.body.place_ty(&base), step)
        })
    }

    fn place(&mut self, place: &Place, is_written: bool) {
        let owners = self.owners_of(place);
        if is_written {
            if self.is_through_pointer(place) {
                self.effects.mutates = true;
                self.effects.written.insert(place.local);
            }
            self.effects.writes.extend(&owners);
        }
        self.effects.reads.extend(owners);
    }

    fn operand(&mut self, operand: &Operand) {
        match operand {
            Operand::Copy(place) => self.place(place, false),
            Operand::Move(place) => self.place(place, true),
            Operand::Const(constant) => match (&constant.value, constant.ty.kind()) {
                (ConstValue::Path(path), _) => self.path(path, true),
                (_, TyKind::FnItem(path)) => {
                    self.path(path, self.body.safe_functions.contains(path))
                }
                (ConstValue::Static(def), _) => self.use_static(*def),
                (ConstValue::Unknown(_), _) => self.unknown(),
                (
                    ConstValue::Scalar(_)
                    | ConstValue::ZeroSized
                    | ConstValue::Bytes(_)
                    | ConstValue::Param(_),
                    _,
                ) => {}
            },
        }
    }

    fn path(&mut self, path: &ValuePath, is_safe: bool) {
        let store = self.graph.store;
        if !is_safe {
            Ty::new(TyKind::FnItem(path.clone()))
                .walk(&mut |ty| self.effects.exposes.extend(adt_of(ty)));
        }
        let is_safe = is_safe || reads_numbers(store, path);
        match path {
            ValuePath::Item { def, args } if store.crate_of(*def) == store.models() => {
                let (item, known) = (store.item(*def), self.effects.callees.clone());
                self.library_call(&store.short_name(*def), is_safe, args);
                // With no bound, as `mem::forget` has none, it can only drop what it is given.
                if item.as_function().is_some() && item.generics.bounds.is_empty() {
                    self.effects.callees = known;
                    let destructors = args.iter().flat_map(|arg| self.graph.destructors(arg));
                    self.effects.callees.extend(destructors);
                }
            }
            ValuePath::Item { def, args } => {
                let item = store.item(*def);
                if let Some(function) = item.as_function().filter(|function| function.is_foreign) {
                    (self.effects.calls_foreign, self.effects.mutates) = (true, true);
                    let signature = &function.signature;
                    self.effects.exposes.extend(
                        signature.inputs.iter().chain([&signature.output]).flat_map(adts_in),
                    );
                } else {
                    self.effects.callees.insert(*def);
                }
                args.iter().for_each(|arg| self.hand_over(arg, false));
            }
            ValuePath::Trait { trait_ref, name, args } => {
                let bodies = self.graph.implementations(trait_ref, name);
                if bodies.is_empty() {
                    let mut args = [&trait_ref.args[..], args].concat();
                    if self.only_lends_self(trait_ref, name) {
                        args[0] = Ty::reference(false, args[0].clone());
                    }
                    self.library_call(name, is_safe, &args);
                }
                self.effects.calls_back |= matches!(
                    trait_ref.self_ty().kind(),
                    TyKind::Param { .. } | TyKind::Projection { .. } | TyKind::Dyn { .. }
                );
                self.effects.callees.extend(bodies);
                args.iter().for_each(|arg| self.hand_over(arg, false));
            }
            ValuePath::Inherent { self_ty, name, args } => {
                let is_shared =
                    is_cell(store, self_ty) || self_ty.any(&mut |it| is_counted_pointer(store, it));
                self.library_call(name, is_safe && !is_shared, args);
                // A collection hashes and compares the keys that it already holds.
                if let TyKind::Adt { def, args: held, .. } = self_ty.kind()
                    && is_collection(store, *def)
                    && !IGNORE_KEYS.contains(&&**name)
                {
                    self.effects.calls_back |= held.iter().any(is_open);
                    held.iter().chain(args).for_each(|ty| self.hand_over(ty, true));
                }
                if !matches!(self_ty.kind(), TyKind::Ptr { .. }) && !is_address(store, self_ty) {
                    self.effects.callees.extend(
                        self.graph
                            .destructors(self_ty)
                            .into_iter()
                            .filter(|_| !ONLY_READ.contains(&&**name)),
                    );
                }
            }
            ValuePath::Constructor { ty, .. } => self.effects.writes.extend(adt_of(ty)),
        }
    }

    /// Whether it is a provided method, like an iterator's `len`, that has only a `&` to a value that is not std's.
    fn only_lends_self(&self, trait_ref: &TraitRef, name: &str) -> bool {
        let store = self.graph.store;
        let method = store.item(trait_ref.def).member(name).map(|it| store.item(it));
        let signature = method.as_ref().and_then(|it| it.as_function()).map(|it| &it.signature);
        adt_of(trait_ref.self_ty()).is_some_and(|it| store.crate_of(it) != store.models())
            && signature.is_some_and(|it| {
                matches!(&it.inputs[..], [this] if mutability(this) == Some(false))
                    && matches!(it.output.kind(), TyKind::Bool | TyKind::Int(_))
            })
    }

    fn library_call(&mut self, name: &str, is_harmless: bool, args: &[Ty]) {
        self.effects.may_leak |= LEAKING_FUNCTIONS.contains(&name);
        self.effects.conjures |=
            name.contains("provenance") || name.ends_with("_addr") || name.starts_with("transmute");
        if !ONLY_READ.contains(&name) {
            let is_counted = |ty: &Ty| is_counted_pointer(self.graph.store, ty);
            let counts =
                name != "deref" && args.iter().any(|arg| arg.any(&mut |it| is_counted(it)));
            self.effects.mutates |= !is_harmless || counts;
            self.effects.calls_back |= args.iter().any(is_open);
            args.iter().for_each(|arg| self.hand_over(arg, false));
        }
    }

    /// Generic code that gets the type may call its trait methods, as far as references allow.
    fn hand_over(&mut self, ty: &Ty, is_shared: bool) {
        let store = self.graph.store;
        match ty.kind() {
            TyKind::Ptr { .. } | TyKind::FnPtr(_) | TyKind::Closure { .. } => {}
            TyKind::Adt { .. } if is_address(store, ty) => {}
            TyKind::FnItem(path) => self.path(path, self.body.safe_functions.contains(path)),
            TyKind::Ref { mutable, pointee, .. } => self.hand_over(pointee, is_shared || !mutable),
            kind => {
                if let TyKind::Adt { def, .. } = kind {
                    let callable = self.graph.trait_methods(*def).into_iter().filter(|&def| {
                        store.item(def).as_function().is_some_and(|function| {
                            let first = function.signature.inputs.first().map(Ty::kind);
                            !is_shared || matches!(first, Some(TyKind::Ref { mutable: false, .. }))
                        })
                    });
                    self.effects.callees.extend(callable);
                    self.effects
                        .callees
                        .extend(self.graph.destructors(ty).into_iter().filter(|_| !is_shared));
                }
                ty.for_each_child(&mut |child| self.hand_over(child, is_shared));
            }
        }
    }
}

/// Whether it is `ptr::read` or its like, of a value that owns nothing and so is not moved out.
fn reads_numbers(store: &Store, path: &ValuePath) -> bool {
    let (name, target) = match path {
        ValuePath::Item { def, args } if store.crate_of(*def) == store.models() => {
            (store.short_name(*def).into(), args.first())
        }
        ValuePath::Inherent { self_ty, name, .. }
            if let TyKind::Ptr { pointee, .. } = self_ty.kind() =>
        {
            (name.clone(), Some(pointee))
        }
        _ => return false,
    };
    let is_other = &mut |part: &Ty| match part.kind() {
        TyKind::Adt { def, .. } => *def != store.std_type("num::NonZero"),
        kind => !matches!(kind, TyKind::Int(_) | TyKind::Array(..) | TyKind::Const(_)),
    };
    matches!(&*name, "read" | "read_unaligned") && target.is_some_and(|ty| !ty.any(is_other))
}

/// To clone or drop one writes to a count that others share.
fn is_counted_pointer(store: &Store, ty: &Ty) -> bool {
    adt_of(ty).is_some_and(|def| {
        store.crate_of(def) == store.models()
            && matches!(&*store.short_name(def), "Arc" | "Rc" | "Weak")
    })
}

fn may_lose_value(store: &Store, ty: &Ty) -> bool {
    adt_of(ty).is_some_and(|def| match store.crate_of(def) == store.models() {
        true => LEAKING_TYPES.contains(&&*store.short_name(def)),
        false => store.item(def).as_adt().is_some_and(|adt| adt.kind == AdtKind::Union),
    })
}

fn is_collection(store: &Store, def: DefId) -> bool {
    let path = store.path(def);
    path.starts_with("std::collections::") || path.starts_with("std::hashbrown::")
}

pub(super) fn box_pointers(store: &Store, body: &Body) -> FxHashSet<Local> {
    let pointer = |statement: &Statement| match &statement.kind {
        StatementKind::Assign(
            dest,
            Rvalue::Cast { kind: CastKind::Transmute, operand: Operand::Copy(place), .. },
        ) => {
            let [.., Projection::Field(0, unique), Projection::Field(0, _)] =
                &place.projections[..]
            else {
                return None;
            };
            let is_shared = (0..place.projections.len()).any(|count| {
                let base =
                    Place { local: place.local, projections: place.projections[..count].to_vec() };
                matches!(body.place_ty(&base).kind(), TyKind::Ptr { .. })
            });
            (adt_of(unique) == Some(store.std_type("ptr::Unique")) && !is_shared)
                .then_some(dest.local)
        }
        _ => None,
    };
    body.blocks.iter().flat_map(|block| &block.statements).filter_map(pointer).collect()
}
