//! Finds the types whose bytes some code also treats as another type's.
//!
//! Only a pun can put an invalid value where a valid one was, so other reads need no check. Guarantees that
//! every function is in the end lowered with all the puns of the program in mind: one that counted on the
//! absence of a pun is lowered again.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::FunctionId;

use super::instance::Instance;
use super::types::pointee;
use super::{Callee, Lowerer};
use crate::model::{Signature, Ty, TyKind};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Pun {
    /// Memory of this type may hold any bytes.
    Stored(Ty),
    /// So may an argument or a result, since a function pointer has changed its type.
    Passed(Ty),
    /// A reference to this type is made from a raw pointer, so may outlive its referent.
    Unbounded(Ty),
    /// A pointer is cast to this type, whose layout is not known.
    Unlaid(Ty),
    /// A type has no end of parts, so all of them count.
    Everything,
    /// Memory holds an integer at one type and a pointer at another.
    Addresses,
    /// An address is taken without exposing its provenance.
    Unexposed,
    /// A pointer is made from an integer, and may have the provenance of any block.
    Wildcard,
    /// Some address has lost its provenance.
    Bare,
}

#[derive(Default)]
pub(super) struct Puns {
    known: FxHashSet<Pun>,
    /// The functions that were lowered as if each of these did not exist.
    trusting: FxHashMap<Pun, FxHashSet<FunctionId>>,
    defined: FxHashMap<FunctionId, (Instance, Callee)>,
    stale: BTreeMap<FunctionId, (Instance, Callee)>,
    /// The function that is being lowered. There is none while obligations are written.
    current: Option<FunctionId>,
}

/// A generic type can lead to ever larger ones through its pointers.
const LARGEST_TYPE: usize = 100;

impl Lowerer<'_> {
    pub(super) fn define_with_puns(&mut self, instance: Instance, callee: Callee) {
        self.puns.defined.insert(callee.id, (instance.clone(), callee.clone()));
        let outer = self.puns.current.replace(callee.id);
        self.define(&instance, &callee);
        self.attach_again(callee.id);
        self.puns.current = outer;
    }

    /// Lowers everything that waits, and again what has counted on the absence of a pun.
    pub(super) fn drain_with_puns(&mut self) {
        self.drain();
        while !self.puns.stale.is_empty() {
            self.pending.extend(std::mem::take(&mut self.puns.stale).into_values());
            self.drain();
        }
    }

    /// Whether the code that is being lowered has a source, as opposed to being a model or made up.
    pub(super) fn is_lowering_source(&self) -> bool {
        let current = self.puns.current.and_then(|id| self.puns.defined.get(&id));
        matches!(current, Some((Instance::Body { def, .. }, _)) if !self.is_model(*def))
    }

    /// Whether that code is a function, and no obligation.
    pub(super) fn is_lowering_function(&self) -> bool {
        self.puns.current.is_some()
    }

    /// Code that cannot be lowered again gets the cautious answer.
    pub(super) fn has_pun(&mut self, pun: Pun) -> bool {
        let is_typed = matches!(pun, Pun::Stored(_) | Pun::Passed(_) | Pun::Unbounded(_));
        match self.puns.current {
            _ if self.puns.known.contains(&pun) => true,
            Some(function) => {
                self.puns.trusting.entry(pun).or_default().insert(function);
                is_typed && self.has_pun(Pun::Everything)
            }
            None => true,
        }
    }

    pub(super) fn is_punned(&mut self, ty: &Ty) -> bool {
        self.has_pun(Pun::Stored(ty.clone()))
    }

    pub(super) fn is_known_punned(&self, ty: &Ty) -> bool {
        [Pun::Stored(ty.clone()), Pun::Everything].iter().any(|pun| self.puns.known.contains(pun))
    }

    /// Returns whether it is new.
    pub(super) fn add_pun(&mut self, pun: Pun) -> bool {
        let Puns { known, trusting, defined, stale, .. } = &mut self.puns;
        let trusting = trusting.remove(&pun).into_iter().flatten();
        stale.extend(trusting.map(|function| (function, defined[&function].clone())));
        known.insert(pun)
    }

    /// Notes that memory of the type, and all that it leads to, may hold any bytes.
    pub(super) fn add_punned(&mut self, ty: &Ty) {
        let mut pending = vec![ty.clone()];
        while let Some(part) = pending.pop() {
            let mut size = 0;
            part.walk(&mut |_| size += 1);
            if size > LARGEST_TYPE {
                self.add_pun(Pun::Everything);
                return;
            }
            if !self.add_pun(Pun::Stored(part.clone())) {
                continue;
            }
            match part.kind() {
                TyKind::Ref { pointee: inner, .. }
                | TyKind::Ptr { pointee: inner, .. }
                | TyKind::Array(inner, _)
                | TyKind::Slice(inner) => pending.push(inner.clone()),
                // Its callee may be any function, which then has the wrong signature, so faults.
                TyKind::FnPtr(_) | TyKind::StandIn { .. } => {}
                _ if &*self.std_name(&part) == "string::String" => {
                    pending.push(Ty::new(TyKind::Str));
                    pending.extend(self.variants(&part).unwrap_or_default().concat());
                }
                _ => pending.extend(self.variants(&part).unwrap_or_default().concat()),
            }
        }
    }

    /// Notes that values pass between two functions that may disagree on their types.
    pub(super) fn add_passed(&mut self, signature: &Signature) {
        for ty in signature.inputs.iter().chain([&signature.output]) {
            self.add_pun(Pun::Passed(ty.clone()));
            self.add_punned(ty);
        }
    }

    /// Notes that the same bytes are used at both types.
    pub(super) fn add_pun_of(&mut self, left: &Ty, right: &Ty) {
        let has_cell = |cx: &mut Self, ty: &Ty| cx.peel(ty) != *ty && !cx.is_frozen(ty);
        // A cell may turn out to lie in read-only memory.
        if has_cell(self, left) != has_cell(self, right) {
            self.add_pun(Pun::Stored(left.clone()));
            self.add_pun(Pun::Stored(right.clone()));
        }
        let [one, other] = [left, right].map(|ty| self.element_of(ty));
        if one == other {
            // What a `MaybeUninit` holds is checked for being initialised when it is read.
            return;
        }
        if let (TyKind::FnPtr(one), TyKind::FnPtr(other)) = (one.kind(), other.kind()) {
            self.add_passed(one);
            self.add_passed(other);
        }
        self.add_punned(left);
        self.add_punned(right);
        let (left, right) = (self.words(left), self.words(right));
        if left.iter().any(|&(offset, is_pointer)| right.contains(&(offset, !is_pointer))) {
            self.add_pun(Pun::Addresses);
        }
    }

    /// The same for a transmute, whose result is checked at once.
    pub(super) fn add_transmute(&mut self, from: &Ty, to: &Ty) {
        match (self.target(from), self.target(to)) {
            (Some(from), Some(to)) => self.add_pun_of(&from, &to),
            _ if from == to => {}
            _ => {
                for ty in [from, to] {
                    self.add_punned(ty);
                    if let TyKind::FnPtr(signature) = ty.kind() {
                        self.add_passed(signature);
                    }
                }
            }
        }
    }

    /// What a pointer of any kind points to.
    pub(super) fn target(&mut self, ty: &Ty) -> Option<Ty> {
        match (ty.kind(), &*self.std_name(ty)) {
            (TyKind::Adt { args, .. }, "ptr::NonNull" | "ptr::Unique" | "boxed::Box") => {
                args.first().cloned()
            }
            _ => pointee(ty).cloned(),
        }
    }

    /// What lies inside wrappers, arrays and slices.
    pub(super) fn element_of(&mut self, ty: &Ty) -> Ty {
        let ty = self.peel(ty);
        match ty.kind() {
            TyKind::Array(element, _) | TyKind::Slice(element) => self.element_of(element),
            _ => ty,
        }
    }

    /// The offset of each pointer, and of each integer that could hold one, with whether it is a pointer.
    /// Of an array, only the first elements count.
    pub(super) fn words(&mut self, ty: &Ty) -> Vec<(u64, bool)> {
        const FIRST_ELEMENTS: u64 = 16;
        let (Ok(layout), word) = (self.layout(ty), u64::from(self.word)) else { return Vec::new() };
        let parts = match ty.kind() {
            TyKind::Int(_) => {
                return (0..layout.size / word).map(|it| (it * word, false)).collect();
            }
            TyKind::Ref { .. } | TyKind::Ptr { .. } | TyKind::FnPtr(_) => {
                let length =
                    pointee(ty).map(|it| self.metadata(it) == Ok(super::types::Metadata::Length));
                let second = (layout.size > word).then_some((word, length != Some(true)));
                return [(0, true)].into_iter().chain(second).collect();
            }
            TyKind::Array(element, _) | TyKind::Slice(element) => {
                let stride = self.layout(element).map_or(0, |it| it.size);
                let is_inside =
                    |at: &u64| *at < layout.size || matches!(ty.kind(), TyKind::Slice(_));
                let offsets = (0..FIRST_ELEMENTS).map(|index| index * stride).filter(is_inside);
                offsets.map(|offset| (offset, element.clone())).collect()
            }
            _ if layout.is_union => Vec::new(),
            _ => layout.fields.concat(),
        };
        let mut words = Vec::new();
        for (start, part) in parts {
            words
                .extend(self.words(&part).into_iter().map(|(offset, kind)| (start + offset, kind)));
        }
        words
    }
}
