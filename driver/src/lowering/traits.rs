//! Trait resolution, for types that have no parameters left.
//!
//! The models have only some of std's impls, so finding none does not always mean "no".

use shapecheck_ir::Text;

use super::Lowerer;
use super::types::unknown_part;
use crate::model::{Bound, DefId, Generics, ItemKind, TraitRef, Ty, TyKind};

/// Why a type implements a trait.
#[derive(Clone, Debug)]
pub(super) enum Selection {
    Impl {
        def: DefId,
        args: Vec<Ty>,
    },
    /// A stand-in has the trait among its bounds.
    StandIn,
    /// A `dyn` type has the trait in its vtable.
    Dyn,
    /// A closure, a function or a function pointer has the `Fn` traits.
    Callable,
    /// The compiler provides it: a marker, or `Clone`.
    BuiltIn,
}

/// Ordered so that the answer for several bounds is the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Answer {
    No,
    Unknown,
    Yes,
}

/// Traits with no methods, which the compiler has checked wherever it matters.
pub(super) const MARKERS: &[&str] = &[
    "marker::Send",
    "marker::Sync",
    "marker::Unpin",
    "marker::MetaSized",
    "marker::PointeeSized",
    "marker::Tuple",
    "panic::UnwindSafe",
    "panic::RefUnwindSafe",
];

/// Traits that only the models know, so that all their impls are in sight.
const MODEL_TRAITS: &[&str] = &[
    "marker::Scalar",
    "marker::Exact",
    "marker::Number",
    "marker::Int",
    "ops::Operand",
    "iter::TrustedLen",
    "iter::RandomAccess",
    "stand_in::Arbitrary",
    "observe::Observe",
];

impl Lowerer<'_> {
    /// Whether a bound that has no parameters is known to hold.
    pub fn holds(&mut self, bound: &Bound) -> bool {
        let generics = Generics { bounds: vec![bound.clone()], ..Generics::default() };
        self.solve(&generics, &mut []) == Answer::Yes
    }

    pub fn is_copy(&mut self, ty: &Ty) -> bool {
        self.answer(&self.std_trait("marker::Copy", vec![ty.clone()])) == Answer::Yes
    }

    pub(super) fn answer(&mut self, trait_ref: &TraitRef) -> Answer {
        self.select(trait_ref).map_or_else(|answer| answer, |_| Answer::Yes)
    }

    pub(super) fn select(&mut self, trait_ref: &TraitRef) -> Result<Selection, Answer> {
        if let Some(selection) = self.selections.get(trait_ref) {
            return Ok(selection.clone());
        }
        let selection = self.nested(|cx| cx.search(trait_ref)).unwrap_or(Err(Answer::Unknown))?;
        self.selections.insert(trait_ref.clone(), selection.clone());
        Ok(selection)
    }

    fn search(&mut self, trait_ref: &TraitRef) -> Result<Selection, Answer> {
        if trait_ref.args.iter().any(|arg| unknown_part(arg).is_some()) {
            return Err(Answer::Unknown);
        }
        let name = self.std_path(trait_ref.def);
        if let Some(selection) = self.built_in(trait_ref, &name) {
            return selection;
        }
        let self_ty = trait_ref.self_ty();
        if self.stand_in_has(trait_ref) {
            return Ok(Selection::StandIn);
        }
        if self.dyn_bounds(self_ty).iter().any(|bound| bound.trait_ref == *trait_ref) {
            return Ok(Selection::Dyn);
        }
        if let Some(written) = self.series_for(trait_ref) {
            return self.select(&TraitRef { def: trait_ref.def, args: vec![written] });
        }

        let (mut certain, mut doubtful) = (Vec::new(), Vec::new());
        for def in self.store.trait_impls(trait_ref) {
            match self.match_impl(def, trait_ref) {
                Some((args, Answer::Yes)) => certain.push((def, args)),
                Some((args, Answer::Unknown)) => doubtful.push((def, args)),
                Some((_, Answer::No)) | None => {}
            }
        }
        // The crate compiles, so a lone candidate is the impl, unless std may have a better one.
        let has_doubts = !doubtful.is_empty();
        doubtful.retain(|&(def, _)| name.is_empty() || !self.is_blanket(def));
        let mut candidates = if certain.is_empty() { doubtful } else { certain };
        if candidates.iter().all(|&(def, _)| self.is_model(def)) {
            // A blanket impl's bound may only seem to hold, as that `&mut HashMap` is an iterator.
            candidates.sort_by_key(|&(def, _)| self.is_blanket(def));
            candidates.truncate(1);
        }
        match (candidates.pop(), candidates.is_empty()) {
            (Some((def, args)), true) => Ok(Selection::Impl { def, args }),
            (Some(_), false) => Err(Answer::Unknown),
            (None, _) if has_doubts => Err(Answer::Unknown),
            (None, _) => {
                let is_own = match self_ty.kind() {
                    TyKind::Adt { def, .. } => !self.is_model(*def),
                    kind => matches!(kind, TyKind::StandIn { .. } | TyKind::Closure { .. }),
                };
                let all_in_sight = name.is_empty() || is_own || MODEL_TRAITS.contains(&&*name);
                Err(if all_in_sight { Answer::No } else { Answer::Unknown })
            }
        }
    }

    /// The impls that the compiler provides.
    fn built_in(&mut self, trait_ref: &TraitRef, name: &str) -> Option<Result<Selection, Answer>> {
        use TyKind::*;
        let self_ty = trait_ref.self_ty();
        let answer = match (name, self_ty.kind()) {
            _ if MARKERS.contains(&name) => Answer::Yes,
            ("marker::Sized", _) => {
                if self.is_unsized(self_ty) {
                    Answer::No
                } else {
                    Answer::Yes
                }
            }
            ("ops::Fn" | "ops::FnMut" | "ops::FnOnce", Closure { .. } | FnItem(_) | FnPtr(_)) => {
                return Some(Ok(Selection::Callable));
            }
            ("boxed::CallInPlace", Dyn { .. }) => return Some(Ok(Selection::Dyn)),
            (
                "marker::Copy" | "clone::Clone",
                Ref { mutable: true, .. } | Str | Slice(_) | Dyn { .. },
            ) => Answer::No,
            (
                "marker::Copy" | "clone::Clone",
                Bool
                | Char
                | Int(_)
                | Float(_)
                | Never
                | Ref { .. }
                | Ptr { .. }
                | FnItem(_)
                | FnPtr(_),
            ) => Answer::Yes,
            ("marker::Copy" | "clone::Clone", Adt { .. }) if self.is_inert(self_ty) => Answer::Yes,
            ("marker::Copy" | "clone::Clone", Tuple(_) | Closure { .. }) => {
                match self.variants(self_ty) {
                    Ok(variants) => self.all_implement(trait_ref.def, &variants.concat()),
                    Err(_) => Answer::Unknown,
                }
            }
            ("marker::Copy", Array(element, _)) => {
                self.all_implement(trait_ref.def, std::slice::from_ref(element))
            }
            ("marker::Copy", StandIn { .. }) => {
                if self.needs_drop(self_ty) {
                    Answer::No
                } else {
                    Answer::Yes
                }
            }
            ("cmp::Eq", Float(_)) => Answer::No,
            ("cmp::Eq", Bool | Char | Int(_) | Str | Ptr { .. }) => Answer::Yes,
            ("cmp::Eq", Ref { pointee: inner, .. } | Array(inner, _) | Slice(inner)) => {
                self.all_implement(trait_ref.def, std::slice::from_ref(inner))
            }
            ("cmp::Eq", Tuple(fields)) => self.all_implement(trait_ref.def, fields),
            _ => return None,
        };
        Some(if answer == Answer::Yes { Ok(Selection::BuiltIn) } else { Err(answer) })
    }

    fn all_implement(&mut self, def: DefId, types: &[Ty]) -> Answer {
        let answers = types.iter().map(|ty| self.answer(&TraitRef { def, args: vec![ty.clone()] }));
        answers.min().unwrap_or(Answer::Yes)
    }

    pub(super) fn is_blanket(&self, def: DefId) -> bool {
        let item = self.store.item(def);
        item.as_impl().is_some_and(|header| matches!(header.self_ty.kind(), TyKind::Param { .. }))
    }

    /// What the parameters of an impl stand for, if its header matches.
    pub(super) fn match_header(
        &mut self,
        def: DefId,
        trait_ref: &TraitRef,
    ) -> Option<Vec<Option<Ty>>> {
        let item = self.store.item(def);
        let header = item.as_impl().filter(|header| !header.is_negative)?.trait_ref.as_ref()?;
        let mut known = vec![None; item.generics.params.len()];
        for (written, actual) in header.args.iter().zip(&trait_ref.args) {
            written.matches(actual, &mut known).then_some(())?;
        }
        (!self.has_unsized_argument(&item.generics, &known)).then_some(known)
    }

    /// Whether a parameter that must be `Sized` is not.
    pub(super) fn has_unsized_argument(
        &mut self,
        generics: &Generics,
        known: &[Option<Ty>],
    ) -> bool {
        let mut sized = generics.params.iter().zip(known).filter(|(param, _)| !param.maybe_unsized);
        sized.any(|(_, arg)| arg.as_ref().is_some_and(|arg| self.is_unsized(arg)))
    }

    /// The arguments of an impl whose header matches, and whether its bounds hold of them.
    pub(super) fn match_impl(
        &mut self,
        def: DefId,
        trait_ref: &TraitRef,
    ) -> Option<(Vec<Ty>, Answer)> {
        let mut known = self.match_header(def, trait_ref)?;
        let item = self.store.item(def);
        let mut answer = self.solve(&item.generics, &mut known);
        let args = or_unknown(&known);
        // Associated types and constants in the header matched anything.
        for (written, actual) in
            item.as_impl()?.trait_ref.as_ref()?.args.iter().zip(&trait_ref.args)
        {
            if answer != Answer::No
                && written.any(&mut |part| {
                    matches!(part.kind(), TyKind::Projection { .. } | TyKind::Unevaluated(_))
                })
            {
                answer = answer.min(same_type(&self.instantiate(written, &args), actual));
            }
        }
        Some((args, answer))
    }

    /// Checks the bounds, and learns the parameters that they determine.
    pub(super) fn solve(&mut self, generics: &Generics, known: &mut [Option<Ty>]) -> Answer {
        let mut answer = Answer::Yes;
        let mut waiting: Vec<&Bound> = generics.bounds.iter().collect();
        while let Some(position) = waiting
            .iter()
            .position(|bound| bound.trait_ref.args.iter().all(|arg| is_determined(arg, known)))
        {
            let bound = waiting.remove(position);
            let args = or_unknown(known);
            let trait_ref = bound.trait_ref.map(&mut |arg| self.instantiate(arg, &args));
            answer = answer.min(self.answer(&trait_ref));
            if answer == Answer::No {
                return answer;
            }
            for (name, expected) in &bound.bindings {
                answer = answer.min(match self.project(&trait_ref, name, &[]) {
                    None => Answer::Unknown,
                    Some(actual) if is_determined(expected, known) => {
                        same_type(&self.instantiate(expected, &or_unknown(known)), &actual)
                    }
                    Some(actual) if expected.matches(&actual, known) => Answer::Yes,
                    Some(_) => Answer::Unknown,
                });
            }
        }
        if waiting.is_empty() { answer } else { answer.min(Answer::Unknown) }
    }

    /// The bound, then all that it implies about the same type.
    pub(super) fn with_supertraits(&mut self, bound: Bound) -> Vec<Bound> {
        let mut bounds = vec![bound];
        let mut next = 0;
        while let Some(Bound { trait_ref, .. }) = bounds.get(next).cloned() {
            next += 1;
            for written in &self.store.item(trait_ref.def).generics.bounds {
                if matches!(written.trait_ref.self_ty().kind(), TyKind::Param { index: 0, .. }) {
                    let implied = written.map(&mut |ty| ty.subst(&trait_ref.args));
                    if !bounds.contains(&implied) {
                        bounds.push(implied);
                    }
                }
            }
        }
        bounds
    }

    /// All the traits of a `dyn` type, about that type.
    pub(super) fn dyn_bounds(&mut self, ty: &Ty) -> Vec<Bound> {
        let TyKind::Dyn { bounds, .. } = ty.kind() else { return Vec::new() };
        let mut all = Vec::new();
        for bound in bounds {
            let mut bound = bound.clone();
            bound.trait_ref.args[0] = ty.clone();
            all.extend(self.with_supertraits(bound));
        }
        all
    }

    /// The trait, or the supertrait of it, that declares `name`.
    pub(super) fn declaring_trait(&mut self, trait_ref: &TraitRef, name: &str) -> TraitRef {
        let family =
            self.with_supertraits(Bound { trait_ref: trait_ref.clone(), bindings: Vec::new() });
        let owner = family
            .into_iter()
            .find(|bound| self.store.item(bound.trait_ref.def).member(name).is_some());
        owner.map_or_else(
            || trait_ref.clone(),
            |bound| bound.trait_ref.map(&mut |arg| self.normalise(arg)),
        )
    }

    /// `<T as Trait>::name<args>`.
    pub(super) fn project(&mut self, trait_ref: &TraitRef, name: &Text, args: &[Ty]) -> Option<Ty> {
        let trait_ref = self.declaring_trait(trait_ref, name);
        match self.select(&trait_ref).ok()? {
            Selection::Impl { def, args: impl_args } => {
                let (member, parent_args) = self.member(&trait_ref, def, impl_args, name)?;
                let ItemKind::Alias { ty: Some(ty), .. } = &self.store.item(member).kind else {
                    return None;
                };
                Some(self.instantiate(ty, &[&parent_args, args].concat()))
            }
            Selection::StandIn if args.is_empty() => self.stand_in_type(&trait_ref, name),
            Selection::Dyn => {
                let bounds = self.dyn_bounds(trait_ref.self_ty());
                let mut bindings = bounds
                    .iter()
                    .flat_map(|bound| &bound.bindings)
                    .filter(|(bound, _)| bound == name);
                let (_, first) = bindings.next()?;
                bindings.all(|(_, other)| other == first).then(|| self.normalise(first))
            }
            Selection::Callable => {
                self.callable_signature(trait_ref.self_ty()).ok().map(|(_, output)| output)
            }
            Selection::StandIn | Selection::BuiltIn => None,
        }
    }

    /// The impl's item called `name`, or else the trait's, with the arguments of its parent.
    pub(super) fn member(
        &self,
        trait_ref: &TraitRef,
        impl_def: DefId,
        impl_args: Vec<Ty>,
        name: &str,
    ) -> Option<(DefId, Vec<Ty>)> {
        match self.store.item(impl_def).member(name) {
            Some(member) => Some((member, impl_args)),
            None => Some((self.store.item(trait_ref.def).member(name)?, trait_ref.args.clone())),
        }
    }
}

pub(super) fn same_type(left: &Ty, right: &Ty) -> Answer {
    if unknown_part(left).or(unknown_part(right)).is_some() {
        Answer::Unknown
    } else if left == right {
        Answer::Yes
    } else {
        Answer::No
    }
}

pub(super) fn is_determined(ty: &Ty, known: &[Option<Ty>]) -> bool {
    !ty.any(&mut |part| match part.kind() {
        TyKind::Param { index, .. } => known.get(*index as usize).is_none_or(Option::is_none),
        _ => false,
    })
}

pub(super) fn or_unknown(known: &[Option<Ty>]) -> Vec<Ty> {
    let unknown = || Ty::unknown("a type argument that could not be inferred");
    known.iter().map(|ty| ty.clone().unwrap_or_else(unknown)).collect()
}
