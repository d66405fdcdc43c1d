//! Chooses the worst honest type for each type parameter.
//!
//! A stand-in is laid out and dropped as one of the types in the models' `stand_in.rs`. It has just
//! the safe traits that bounds have asked of it, and it gains more as more bounds are met.

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::{Text, only_where};

use super::borrows::tied_inputs;
use super::cases::{Associates, Case, Choice, Choices, Choosing, Pick};
use super::flavours::Flavour;
use super::traits::{Answer, is_determined, or_unknown, same_type};
use super::types::{pointee, unknown_part};
use super::{Lowerer, reason, samples};
use crate::model::{Bound, DefId, Generics, ItemKind, TraitRef, Ty, TyKind};

pub struct Arguments {
    pub types: Vec<Ty>,
    /// What a proof with these arguments takes for granted.
    pub assumptions: Vec<Text>,
}

/// Why no arguments were found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unfit {
    /// A known argument owns memory, and a bound needs it to be `Copy`.
    NeedsCopy,
    /// A bound does not hold of the known arguments.
    Never,
    Unsupported(Text),
}

#[derive(Clone, Default)]
pub(super) struct StandIns {
    pub all: Vec<Ty>,
    /// The model behind each.
    pub models: Vec<Ty>,
    /// Whether some are still gaining the bounds that they were made for.
    pub is_choosing: bool,
    /// The place of the parameter for which an impl's own parameters are being chosen. Theirs count from
    /// there, so that a sample still differs from its neighbour.
    outer_place: usize,
    /// Those whose bounds let them own memory.
    pub may_own: FxHashSet<Ty>,
    /// The types that each owns in order to lend them.
    pub lent: FxHashMap<Ty, Vec<Ty>>,
    /// For those that are closures, the arguments that the result may borrow from.
    pub tied_arguments: FxHashMap<Ty, Vec<usize>>,
    /// The traits of each, in the order in which it gained them.
    traits: FxHashMap<Ty, Vec<TraitRef>>,
    associated_types: FxHashMap<(TraitRef, Text), Ty>,
    /// The stand-in behind each `dyn` type.
    objects: FxHashMap<Ty, Option<Ty>>,
    /// Those whose parameter is `?Sized`.
    may_be_unsized: FxHashSet<Ty>,
    /// Those that a value may hold though its type does not mention them.
    pub hidden: FxHashSet<Ty>,
    /// Those of the flavour `Uncounted`.
    pub uncounted: FxHashSet<Ty>,
    pub associates: Associates,
}

impl Arguments {
    /// Adds what a proof takes for granted if no other choices are tried.
    pub fn into_only_case(mut self, choices: &Choices) -> Arguments {
        let is_fixed =
            |it: &Choice| matches!(it, Choice::StandIn { .. } | Choice::Impl { count: 1, .. });
        if !choices.0.iter().all(is_fixed) {
            let text = "each parameter has the one value or impl that was tried";
            self.assumptions.push(only_where(text));
        }
        self
    }
}

impl StandIns {
    pub fn traits_of(&self, ty: &Ty) -> Vec<TraitRef> {
        self.traits.get(ty).cloned().unwrap_or_default()
    }
}

impl Lowerer<'_> {
    /// Chooses each argument that is not known, and makes all the bounds hold. The choices are given even
    /// if no arguments fit, since those of another case may.
    pub fn arguments_of_case(
        &mut self,
        generics: &Generics,
        known: &[Option<Ty>],
        case: &Case,
    ) -> (Result<Arguments, Unfit>, Choices) {
        let mut choosing = Choosing { case: case.clone(), choices: Vec::new() };
        let arguments =
            self.with_new_stand_ins(|cx| cx.choose_arguments(generics, known, &mut choosing));
        (arguments, Choices(choosing.choices))
    }

    /// The same, where one case will do.
    pub fn complete_arguments(
        &mut self,
        generics: &Generics,
        known: &[Option<Ty>],
        flavour: Flavour,
    ) -> Result<Arguments, Unfit> {
        let (arguments, choices) = self.arguments_of_case(generics, known, &flavour.into());
        arguments.map(|it| it.into_only_case(&choices))
    }

    pub(super) fn choose_arguments(
        &mut self,
        generics: &Generics,
        known: &[Option<Ty>],
        choosing: &mut Choosing,
    ) -> Result<Arguments, Unfit> {
        let mut known = known.to_vec();
        known.resize(generics.params.len(), None);
        if self.has_unsized_argument(generics, &known) {
            return Err(Unfit::Never);
        }
        let mut assumptions = Vec::new();
        while let Some(index) = self.next_to_choose(generics, &mut known) {
            known[index] =
                Some(self.choose(generics, index, &known, choosing, &mut assumptions)?);
        }
        let types = or_unknown(&known);
        self.note_closure_lifetimes(generics, &types);
        // A bound may mention an associated type that a later one provides.
        let mut waiting: Vec<&Bound> = generics.bounds.iter().collect();
        waiting.sort_by_key(|bound| (mentions_projection(bound), bound.bindings.is_empty()));
        while !waiting.is_empty() {
            let ready = waiting.iter().enumerate().find_map(|(position, bound)| {
                let bound = bound.map(&mut |ty| self.instantiate(ty, &types));
                parts(&bound)
                    .iter()
                    .all(|ty| unknown_part(ty).is_none())
                    .then_some((position, bound))
            });
            let Some((position, bound)) = ready else {
                return Err(Unfit::Unsupported("a bound on a type that has no model".into()));
            };
            waiting.remove(position);
            self.require(&bound)?;
        }
        Ok(Arguments { types, assumptions })
    }

    /// Only the bounds as they are written have lifetimes.
    fn note_closure_lifetimes(&mut self, generics: &Generics, types: &[Ty]) {
        for Bound { trait_ref, bindings } in &generics.bounds {
            if let ([closure, args], [(_, output)]) = (&trait_ref.args[..], &bindings[..])
                && let TyKind::Tuple(inputs) = args.kind()
                && self.std_path(trait_ref.def).starts_with("ops::Fn")
            {
                let tied = tied_inputs(inputs, output, &generics.outlives);
                self.stand_ins.tied_arguments.insert(closure.subst(types), tied);
            }
        }
    }

    /// A parameter that the known ones do not determine.
    fn next_to_choose(&mut self, generics: &Generics, known: &mut [Option<Ty>]) -> Option<usize> {
        for bound in generics.bounds.iter().filter(|bound| !bound.bindings.is_empty()) {
            if bound.trait_ref.args.iter().all(|arg| is_determined(arg, known)) {
                let args = or_unknown(known);
                if !matches!(bound.trait_ref.self_ty().subst(&args).kind(), TyKind::StandIn { .. })
                {
                    self.solve(
                        &Generics { bounds: vec![bound.clone()], ..Generics::default() },
                        known,
                    );
                }
            }
        }
        // A key is chosen before what it is borrowed as.
        let mut waits = vec![false; known.len()];
        for bound in &generics.bounds {
            let is_borrow = &*self.std_path(bound.trait_ref.def) == "borrow::Borrow";
            let later = bound.trait_ref.args.get(1).filter(|_| is_borrow);
            if let Some(TyKind::Param { index, .. }) = later.map(Ty::kind)
                && let Some(waits) = waits.get_mut(*index as usize)
            {
                *waits = true;
            }
        }
        (0..known.len()).filter(|&index| known[index].is_none()).min_by_key(|&index| waits[index])
    }

    fn choose(
        &mut self,
        generics: &Generics,
        index: usize,
        known: &[Option<Ty>],
        choosing: &mut Choosing,
        assumptions: &mut Vec<Text>,
    ) -> Result<Ty, Unfit> {
        let param = &generics.params[index];
        let name = &param.name;
        if let Some(ty) = &param.const_ty {
            choosing.choices.push(Choice::Constant);
            return Ok(match choosing.case.is_symbolic {
                true => self.new_symbol(name, ty),
                false => Ty::new(TyKind::Const(samples::constant(choosing.case.usual, index, ty))),
            });
        }
        let is_this = |ty: &Ty| match ty.kind() {
            TyKind::Param { index: found, .. } => *found as usize == index,
            _ => false,
        };
        let mut traits = Vec::new();
        for bound in &generics.bounds {
            // A key is looked up by itself: its comparisons already answer anything.
            if let [owner, borrowed] = &bound.trait_ref.args[..]
                && is_this(borrowed)
                && &*self.std_path(bound.trait_ref.def) == "borrow::Borrow"
                && let Some(key) = first_known_param(owner, known)
            {
                return Ok(key);
            }
            if is_this(bound.trait_ref.self_ty()) {
                traits.extend(
                    self.with_supertraits(bound.clone())
                        .into_iter()
                        .map(|bound| bound.trait_ref.def),
                );
            }
        }
        if choosing.case.usual == Flavour::Sample(samples::EXCLUSIVE) {
            choosing.choices.push(Choice::Elsewhere);
            return Ok(Ty::reference(true, Ty::u8()));
        }
        let place = self.stand_ins.outer_place + index;
        if let Some(def) = self.closed_trait(&traits, choosing.case.usual) {
            let default = param.default.as_ref().filter(|ty| is_determined(ty, known));
            let default = default.map(|ty| self.instantiate(ty, &or_unknown(known)));
            let outer = std::mem::replace(&mut self.stand_ins.outer_place, place);
            let own = generics.bounds.iter().filter(|it| is_this(it.trait_ref.self_ty()));
            let fixed = own.flat_map(|it| &it.bindings).filter(|it| is_determined(&it.1, known));
            let bindings: Vec<_> = fixed
                .map(|(name, ty)| (name.clone(), self.instantiate(ty, &or_unknown(known))))
                .collect();
            let chosen = self.implementor((def, name), default, &bindings, choosing, assumptions);
            self.stand_ins.outer_place = outer;
            return chosen;
        }
        let flavour = match choosing.pick() {
            Some(Pick::Flavour(flavour)) => flavour,
            Some(Pick::Type(index)) => {
                choosing.choices.push(Choice::Elsewhere);
                return Ok(self.identities.types[index].clone());
            }
            Some(Pick::Impl(_)) | None => choosing.case.usual,
        };
        let ty = self.new_stand_in(name.clone(), &traits, (flavour, place));
        self.stand_ins.associates.open(&ty, &choosing.case);
        self.stand_ins.may_be_unsized.extend(param.maybe_unsized.then(|| ty.clone()));
        let is_copy = traits.contains(&self.store.std_type("marker::Copy"));
        choosing.choices.push(Choice::StandIn { ty: ty.clone(), is_copy });
        Ok(if flavour == Flavour::Unsized { Ty::new(TyKind::Slice(ty)) } else { ty })
    }

    /// The stand-in at the end of the type, if its parameter is `?Sized`.
    pub(super) fn unsized_argument(&mut self, ty: &Ty) -> Option<Ty> {
        match self.variants(ty).ok().and_then(|it| it.concat().pop()) {
            Some(last) => self.nested(|cx| cx.unsized_argument(&last))?,
            None => self.stand_ins.may_be_unsized.get(ty).cloned(),
        }
    }

    /// Whether unsafe code may rely on what impls of the trait do.
    pub(super) fn is_promise(&mut self, def: DefId) -> bool {
        let is_unsafe = self
            .store
            .item(def)
            .as_trait()
            .is_some_and(|definition| definition.is_unsafe && !definition.is_auto);
        is_unsafe
            || matches!(
                &*self.std_path(def),
                "alloc::GlobalAlloc" | "alloc::Allocator" | "slice::SliceIndex"
            )
    }

    /// Whether no other crate can implement the trait, because it cannot name it or a supertrait.
    pub(super) fn is_sealed(&mut self, trait_ref: &TraitRef) -> bool {
        let bounds =
            self.with_supertraits(Bound { trait_ref: trait_ref.clone(), bindings: Vec::new() });
        bounds.iter().map(|bound| bound.trait_ref.def).any(|def| {
            !self.is_model(def) && !self.store.exports(self.store.crate_of(def)).contains_key(&def)
        })
    }

    /// If all that an unsafe trait requires is a method with the signature of `allocate` and one
    /// with that of `deallocate`, their names.
    pub(super) fn allocator_methods(&mut self, def: DefId) -> Option<[Text; 2]> {
        let item = self.store.item(def);
        let mut methods = [None, None];
        for (name, member) in &item.as_trait().filter(|definition| definition.is_unsafe)?.items {
            let member = self.store.item(*member);
            let function = member.as_function()?;
            if function.has_body {
                continue;
            }
            let signature = &function.signature;
            let (receiver, rest) = signature.inputs.split_first()?;
            pointee(receiver).filter(|_| function.has_self)?;
            let spell = |cx: &mut Self, ty: &Ty| match ty.kind() {
                TyKind::Adt { def, args, .. } => (cx.std_path(*def), args.first().cloned()),
                _ => ("".into(), None),
            };
            let names: Vec<Text> = rest.iter().map(|ty| spell(self, ty).0).collect();
            let (result, success) = spell(self, &signature.output);
            let block = success.map(|ty| spell(self, &ty));
            let gives_bytes = &*result == "result::Result"
                && block.is_some_and(|(name, bytes)| {
                    &*name == "ptr::NonNull"
                        && bytes.is_some_and(|ty| matches!(ty.kind(), TyKind::Slice(_)))
                });
            let role = match names.iter().map(|name| &**name).collect::<Vec<_>>()[..] {
                ["alloc::Layout"] if gives_bytes => 0,
                ["ptr::NonNull", "alloc::Layout"] if signature.output == Ty::unit() => 1,
                _ => return None,
            };
            if methods[role].replace(name.clone()).is_some() {
                return None;
            }
        }
        let [allocate, deallocate] = methods;
        Some([allocate?, deallocate?])
    }

    /// `index` is the place of its parameter.
    fn new_stand_in(
        &mut self,
        name: Text,
        traits: &[DefId],
        (flavour, index): (Flavour, usize),
    ) -> Ty {
        let is_allocator = traits.iter().any(|&def| self.allocator_methods(def).is_some());
        let is_copy = traits.contains(&self.store.std_type("marker::Copy"));
        let ty = Ty::new(TyKind::StandIn { index: self.stand_ins.models.len() as u32, name });
        let flavour = if is_copy { flavour.copied() } else { flavour };
        let store = self.store_of(&ty, flavour, index, is_copy);
        let is_uncounted = matches!(flavour, Flavour::Uncounted { .. });
        self.stand_ins.uncounted.extend(is_uncounted.then(|| ty.clone()));
        let model = match is_allocator {
            true => self.stand_in_model("Allocator", Vec::new()),
            false => self.stand_in_model("Value", vec![store]),
        };
        self.stand_ins.all.push(ty.clone());
        self.stand_ins.models.push(model);
        self.stand_ins.may_own.extend((!is_copy && !is_allocator).then(|| ty.clone()));
        ty
    }

    /// A stand-in with the traits of a `dyn` type, if they are safe.
    pub fn object_stand_in(&mut self, object: &Ty) -> Option<Ty> {
        let TyKind::Dyn { bounds, .. } = object.kind() else { return None };
        if let Some(known) = self.stand_ins.objects.get(object) {
            return known.clone();
        }
        self.with_new_stand_ins(|cx| {
            let ty = cx.new_stand_in(cx.store.display(object).into(), &[], (Flavour::Owning, 0));
            let fits = bounds.iter().all(|bound| {
                let mut bound = bound.clone();
                bound.trait_ref.args[0] = ty.clone();
                cx.require(&bound).is_ok()
            });
            cx.stand_ins.objects.entry(object.clone()).or_insert(fits.then_some(ty)).clone()
        })
    }

    /// The model behind a stand-in. Any other type is its own.
    pub(super) fn behind(&self, ty: &Ty) -> Ty {
        match ty.kind() {
            TyKind::StandIn { index, .. } => self.stand_ins.models[*index as usize].clone(),
            _ => ty.clone(),
        }
    }

    /// Whether it is a stand-in of which not all bytes are a value.
    pub(super) fn is_marked(&self, ty: &Ty) -> bool {
        let large = Ty::adt(self.store.std_type("stand_in::Large"), Vec::new());
        matches!(ty.kind(), TyKind::StandIn { .. })
            && matches!(self.behind(ty).kind(), TyKind::Adt { args, .. } if *args == [large])
    }

    /// Whether two types are the same once their stand-ins are replaced by their models.
    pub(super) fn agree(&self, left: &Ty, right: &Ty) -> bool {
        left == right || self.reveal(left) == self.reveal(right)
    }

    fn reveal(&self, ty: &Ty) -> Ty {
        match ty.kind() {
            TyKind::StandIn { .. } => self.behind(ty),
            _ if self.stand_ins.models.contains(ty) => ty.clone(),
            _ => ty.map_children(&mut |child| self.reveal(child)),
        }
    }

    /// The type with each stand-in replaced by its model, less the name of its parameter. Symbols
    /// keep only their names.
    pub fn shape(&self, ty: &Ty) -> Ty {
        fn unnamed(model: &Ty, stand_in: &Ty) -> Ty {
            if model == stand_in {
                Ty::unit()
            } else {
                model.map_children(&mut |it| unnamed(it, stand_in))
            }
        }
        match ty.kind() {
            TyKind::StandIn { .. } => self.shape(&unnamed(&self.behind(ty), ty)),
            TyKind::Symbol { name, .. } => Ty::new(TyKind::Symbol { index: 0, name: name.clone() }),
            _ => ty.map_children(&mut |child| self.shape(child)),
        }
    }

    pub(super) fn stand_in_has(&self, trait_ref: &TraitRef) -> bool {
        self.stand_ins.traits.get(trait_ref.self_ty()).is_some_and(|all| all.contains(trait_ref))
    }

    /// Makes the bound hold, by giving traits to the stand-ins in it.
    fn require(&mut self, bound: &Bound) -> Result<(), Unfit> {
        self.nested(|cx| cx.require_trait(bound))
            .unwrap_or_else(|| Err(Unfit::Unsupported("bounds that nest without end".into())))?;
        for (name, expected) in &bound.bindings {
            let owner = self.declaring_trait(&bound.trait_ref, name);
            if self.stand_in_has(&owner)
                && !self.stand_ins.associated_types.contains_key(&(owner.clone(), name.clone()))
            {
                self.set_associated_type(&owner, name, expected.clone())?;
            }
            let actual = self.project(&owner, name, &[]);
            match actual.map_or(Answer::Unknown, |actual| same_type(&actual, expected)) {
                Answer::Yes => {}
                _ => {
                    return Err(Unfit::Unsupported(reason!(
                        "a bound that fixes the associated type `{name}`"
                    )));
                }
            }
        }
        Ok(())
    }

    fn require_trait(&mut self, bound: &Bound) -> Result<(), Unfit> {
        let trait_ref = &bound.trait_ref;
        let answer = self.answer(trait_ref);
        if answer == Answer::Yes {
            return Ok(());
        }
        let self_ty = trait_ref.self_ty();
        let unmet = reason!(
            "the bound `{}: {}`",
            self.store.display(self_ty),
            self.store.short_name(trait_ref.def)
        );
        if !matches!(self_ty.kind(), TyKind::StandIn { .. }) {
            if !trait_ref
                .args
                .iter()
                .any(|arg| arg.any(&mut |part| matches!(part.kind(), TyKind::StandIn { .. })))
                && answer == Answer::No
            {
                return Err(Unfit::Never);
            }
            return self.require_through_impl(trait_ref).unwrap_or(Err(Unfit::Unsupported(unmet)));
        }
        if &*self.std_path(trait_ref.def) == "marker::Copy" {
            return Err(Unfit::NeedsCopy);
        }
        let is_allocator = &*self.std_name(&self.behind(self_ty)) == "stand_in::Allocator";
        if self.is_promise(trait_ref.def)
            && !(is_allocator && self.allocator_methods(trait_ref.def).is_some())
        {
            return Err(Unfit::Unsupported(unmet));
        }
        self.stand_ins.traits.entry(self_ty.clone()).or_default().push(trait_ref.clone());
        // The bindings may belong to a supertrait, and must be there before anything asks for them.
        // That includes each other's bounds, as `IntoIter: Iterator<Item = Self::Item>` does.
        let mut bound_now = Vec::new();
        for (name, ty) in &bound.bindings {
            let owner = self.declaring_trait(trait_ref, name);
            if self.answer(&owner) != Answer::Yes {
                self.require_trait(&Bound { trait_ref: owner.clone(), bindings: Vec::new() })?;
            }
            let key = (owner, name.clone());
            if self.stand_in_has(&key.0) && !self.stand_ins.associated_types.contains_key(&key) {
                self.stand_ins.associated_types.insert(key.clone(), ty.clone());
                bound_now.push((key, ty));
            }
        }
        for ((owner, name), ty) in bound_now {
            self.set_associated_type(&owner, &name, ty.clone())?;
        }
        for implied in &self.store.item(trait_ref.def).generics.bounds {
            let implied = implied.map(&mut |ty| self.instantiate(ty, &trait_ref.args));
            if let Err(unfit) = self.require(&implied) {
                self.stand_ins
                    .traits
                    .entry(self_ty.clone())
                    .or_default()
                    .retain(|it| it != trait_ref);
                self.selections.remove(trait_ref);
                return Err(unfit);
            }
        }
        Ok(())
    }

    /// Makes `Vec<T>: Clone` hold by making `T: Clone` hold.
    fn require_through_impl(&mut self, trait_ref: &TraitRef) -> Option<Result<(), Unfit>> {
        let mut impls = self.store.trait_impls(trait_ref);
        impls.sort_by_key(|&def| self.is_blanket(def));
        let (def, known) =
            impls.into_iter().find_map(|def| Some((def, self.match_header(def, trait_ref)?)))?;
        let item = self.store.item(def);
        match self.complete_arguments(&item.generics, &known, Flavour::Owning) {
            Ok(_) => (self.answer(trait_ref) == Answer::Yes).then_some(Ok(())),
            Err(Unfit::NeedsCopy) => Some(Err(Unfit::NeedsCopy)),
            Err(Unfit::Never | Unfit::Unsupported(_)) => None,
        }
    }

    /// An associated type of a stand-in. One that no bound fixes is another stand-in.
    pub(super) fn stand_in_type(&mut self, trait_ref: &TraitRef, name: &Text) -> Option<Ty> {
        if let Some(ty) = self.stand_ins.associated_types.get(&(trait_ref.clone(), name.clone())) {
            return Some(ty.clone());
        }
        let mut traits = Vec::new();
        for bound in self.associated_bounds(trait_ref, name) {
            traits
                .extend(self.with_supertraits(bound).into_iter().map(|bound| bound.trait_ref.def));
        }
        let spelling = reason!("{}::{name}", self.store.display(trait_ref.self_ty()));
        self.with_new_stand_ins(|cx| {
            let (place, flavour) = cx.stand_ins.associates.pick(trait_ref.self_ty(), &spelling);
            let ty = cx.new_stand_in(spelling, &traits, (flavour, 0));
            let is_copy = traits.contains(&cx.store.std_type("marker::Copy"));
            cx.stand_ins.associates.add(trait_ref.self_ty(), place, &ty, is_copy);
            cx.set_associated_type(trait_ref, name, ty.clone()).ok().map(|()| ty)
        })
    }

    pub(super) fn associated_bounds(&self, trait_ref: &TraitRef, name: &str) -> Vec<Bound> {
        let member =
            self.store.item(trait_ref.def).member(name).map(|member| self.store.item(member));
        match member.as_ref().map(|member| &member.kind) {
            Some(ItemKind::Alias { bounds, .. }) => bounds.clone(),
            _ => Vec::new(),
        }
    }

    fn set_associated_type(
        &mut self,
        trait_ref: &TraitRef,
        name: &Text,
        ty: Ty,
    ) -> Result<(), Unfit> {
        self.stand_ins.associated_types.insert((trait_ref.clone(), name.clone()), ty.clone());
        for mut bound in self.associated_bounds(trait_ref, name) {
            if *bound.trait_ref.self_ty().kind() == TyKind::Erased {
                bound.trait_ref.args[0] = ty.clone();
            }
            let bound = bound.map(&mut |ty| self.instantiate(ty, &trait_ref.args));
            self.require(&bound)?;
        }
        Ok(())
    }
}

fn parts(bound: &Bound) -> Vec<Ty> {
    bound.trait_ref.args.iter().chain(bound.bindings.iter().map(|(_, ty)| ty)).cloned().collect()
}

fn mentions_projection(bound: &Bound) -> bool {
    parts(bound)
        .iter()
        .any(|ty| ty.any(&mut |part| matches!(part.kind(), TyKind::Projection { .. })))
}

fn first_known_param(ty: &Ty, known: &[Option<Ty>]) -> Option<Ty> {
    let mut found = None;
    ty.walk(&mut |part| {
        if let (TyKind::Param { index, .. }, None) = (part.kind(), &found) {
            found = known.get(*index as usize).cloned().flatten();
        }
    });
    found
}
