//! Works out what a printed path means. One that could mean two things means neither.

use shapecheck_ir::Text;

use super::{Parser, shorten};
use crate::model::{DefId, Regions, TraitRef, Ty, TyKind, ValuePath};
use crate::store::MODELS;
use crate::store::hir::Scope;
use crate::store::index::{Namespace, join_path};
use crate::store::names::is_std;

pub(super) struct Path<'s> {
    pub printed: &'s str,
    pub segments: Vec<Segment<'s>>,
}

pub(super) enum Segment<'s> {
    Name {
        name: &'s str,
        args: Vec<Ty>,
        bindings: Vec<(Text, Ty)>,
        has_lifetimes: bool,
    },
    /// `<T>` or `<impl T>`.
    Impl(Ty),
    /// `<T as Trait>` or `<impl Trait for T>`.
    TraitImpl(TraitRef),
}

impl<'s> Path<'s> {
    pub fn single_name(&self) -> Option<&'s str> {
        match &self.segments[..] {
            [Segment::Name { name, args, .. }] if args.is_empty() => Some(name),
            _ => None,
        }
    }

    pub fn last_name(&self) -> Option<&'s str> {
        if let Segment::Name { name, .. } = self.segments.last()? { Some(name) } else { None }
    }
}

/// What the segments so far could mean.
#[derive(Clone, PartialEq)]
enum Meaning {
    /// With the arguments that have been given on the way.
    Def(DefId, Vec<Ty>),
    /// A module of std, which need not have a model.
    StdModule(String),
    Type(Ty),
    Trait(TraitRef),
    /// A member that is not an item of a crate with source.
    Member(ValuePath),
}

impl Parser<'_> {
    pub(super) fn resolve_ty(&self, path: &Path) -> Ty {
        if let [.., Segment::TraitImpl(trait_ref), Segment::Name { name, args, .. }] =
            &path.segments[..]
        {
            return Ty::new(TyKind::Projection {
                trait_ref: trait_ref.clone(),
                name: (*name).into(),
                args: args.clone(),
            });
        }
        let found = self.resolve(path, Namespace::Type);
        let builtin =
            path.single_name().and_then(|name| self.param(name).or_else(|| Ty::primitive(name)));
        match (found, builtin) {
            // An item that needs arguments would be printed with them.
            (Ok(Meaning::Def(def, _)), Some(builtin)) if !self.is_plain_adt(def) => builtin,
            (Ok(_), Some(_)) => Ty::unknown(ambiguous(path)),
            (Ok(Meaning::Def(def, args)), None) => self.adt(def, args),
            (_, Some(builtin)) => builtin,
            (Ok(_), None) => Ty::unknown(not_found(path)),
            (Err(reason), None) => Ty::unknown(reason),
        }
    }

    fn is_plain_adt(&self, def: DefId) -> bool {
        self.store
            .owner(def)
            .is_some_and(|owner| matches!(owner.class, "Struct" | "Enum" | "Union"))
            && self.store.params(def).params.is_empty()
            && self.store.params(def).lifetimes.is_empty()
    }

    fn adt(&self, def: DefId, args: Vec<Ty>) -> Ty {
        self.store.adt(def, args, Regions::default())
    }

    pub(super) fn resolve_closure(&self, path: &Path) -> Ty {
        match self.resolve(path, Namespace::Value) {
            Ok(Meaning::Def(def, args)) => Ty::new(TyKind::Closure { def, args }),
            Ok(_) => Ty::unknown("a closure inside std"),
            Err(reason) => Ty::unknown(reason),
        }
    }

    pub(super) fn resolve_trait(&self, path: &Path, self_ty: Ty) -> Option<TraitRef> {
        let Ok(Meaning::Def(def, args)) = self.resolve(path, Namespace::Type) else { return None };
        let args = Scope::complete_args(self.store, def, [vec![self_ty], args].concat());
        Some(TraitRef { def, args })
    }

    pub(super) fn resolve_value(&self, path: &Path) -> Result<ValuePath, Text> {
        match self.resolve(path, Namespace::Value)? {
            Meaning::Def(def, args) => Ok(ValuePath::Item { def, args }),
            Meaning::Member(path) => Ok(path),
            Meaning::StdModule(_) | Meaning::Type(_) | Meaning::Trait(_) => Err(not_found(path)),
        }
    }

    fn resolve(&self, path: &Path, namespace: Namespace) -> Result<Meaning, Text> {
        // An impl says all there is to say about what follows it.
        let last_impl =
            path.segments.iter().rposition(|segment| !matches!(segment, Segment::Name { .. }));
        let segments = &path.segments[last_impl.unwrap_or(0)..];
        let mut meanings =
            vec![Meaning::Def(self.store.root(self.store.crate_of(self.def)), Vec::new())];
        for (position, segment) in segments.iter().enumerate() {
            let wanted = (position + 1 == segments.len()).then_some(namespace);
            meanings = match segment {
                Segment::Impl(ty) => vec![Meaning::Type(ty.clone())],
                Segment::TraitImpl(trait_ref) => vec![Meaning::Trait(trait_ref.clone())],
                Segment::Name { name, args, has_lifetimes, .. } => {
                    let mut next: Vec<_> = meanings
                        .iter()
                        .flat_map(|outer| self.step(outer, name, args, wanted))
                        .collect();
                    for meaning in next.iter().filter(|_| *has_lifetimes) {
                        if let Meaning::Def(def, _) = meaning {
                            self.store.seen_with_lifetimes.borrow_mut().insert(*def);
                        }
                    }
                    if position == 0 && wanted.is_none() {
                        next.extend(self.crate_roots(name));
                    }
                    next
                }
            };
        }
        // Anything may be in std, so what is known to exist comes first.
        let is_known = |meaning: &Meaning| match meaning {
            Meaning::Def(def, _) => {
                self.store.crate_of(*def) != MODELS || self.store.owner(*def).is_some()
            }
            Meaning::Member(ValuePath::Inherent { self_ty, .. }) => {
                matches!(self_ty.kind(), TyKind::Adt { def, .. } if self.store.owner(*def).is_some())
            }
            _ => true,
        };
        if meanings.iter().any(is_known) {
            meanings.retain(is_known);
        }
        match meanings.split_first() {
            Some((first, others)) if others.iter().all(|other| other == first) => Ok(first.clone()),
            Some(_) => Err(ambiguous(path)),
            None => Err(self.unread_crate(path).unwrap_or_else(|| not_found(path))),
        }
    }

    /// Why the crate that the path starts with was not read, if it was not.
    fn unread_crate(&self, path: &Path) -> Option<Text> {
        let Segment::Name { name, .. } = path.segments.first()? else { return None };
        let crates = self.store.crates_named(self.store.crate_of(self.def), name);
        let mut read = crates.into_iter().filter(|&krate| self.store.replacement(krate).is_none());
        read.find_map(|krate| self.store.index(krate).err())
    }

    fn crate_roots(&self, name: &str) -> Vec<Meaning> {
        if is_std(name) {
            return vec![Meaning::StdModule(String::new())];
        }
        let crates = self.store.crates_named(self.store.crate_of(self.def), name);
        let meaning = |krate| match self.store.replacement(krate) {
            Some(module) => Meaning::StdModule(module.into()),
            None => Meaning::Def(self.store.root(krate), Vec::new()),
        };
        crates.into_iter().map(meaning).collect()
    }

    /// What `name` means inside `outer`. Only the last segment has a `wanted` namespace.
    fn step(
        &self,
        outer: &Meaning,
        name: &str,
        args: &[Ty],
        wanted: Option<Namespace>,
    ) -> Vec<Meaning> {
        let member = |(def, parent): (DefId, Vec<Ty>)| {
            Meaning::Def(def, [&self.with_own_parameters(def, parent), args].concat())
        };
        match outer {
            Meaning::StdModule(module) => {
                let path = join_path(module, name);
                let meaning = match wanted {
                    None if !name.starts_with(char::is_uppercase) => Meaning::StdModule(path),
                    Some(Namespace::Value) => {
                        let adt = self.store.std_type(&path);
                        let is_struct =
                            self.store.owner(adt).is_some_and(|owner| owner.class == "Struct");
                        if is_struct {
                            self.constructor(adt, args, 0)
                        } else {
                            Meaning::Def(self.store.std_value(&path), args.to_vec())
                        }
                    }
                    _ => Meaning::Def(self.store.std_type(&path), args.to_vec()),
                };
                vec![meaning]
            }
            Meaning::Def(def, given) if self.is_adt(*def) => {
                let ty = Meaning::Type(self.adt(*def, given.clone()));
                let item = (self.store.owner(*def).is_some_and(|owner| owner.class == "Enum"))
                    .then(|| self.store.item(*def));
                let variant = item.and_then(|item| {
                    item.as_adt()?.variants.iter().position(|variant| &*variant.name == name)
                });
                match variant {
                    Some(variant) => vec![self.constructor(*def, given, variant)],
                    None => self.step(&ty, name, args, wanted),
                }
            }
            Meaning::Def(def, given) => self.step_into(*def, given, name, args, wanted),
            Meaning::Type(self_ty) => {
                let is_std = !matches!(self_ty.kind(), TyKind::Adt { def, .. } if self.store.crate_of(*def) != MODELS)
                    && !matches!(self_ty.kind(), TyKind::Dyn { bounds, .. } if bounds.iter().any(|bound| self.store.crate_of(bound.trait_ref.def) != MODELS));
                if is_std && wanted.is_some() {
                    let (self_ty, args) = (self_ty.clone(), args.to_vec());
                    return vec![Meaning::Member(ValuePath::Inherent {
                        self_ty,
                        name: name.into(),
                        args,
                    })];
                }
                self.store.inherent_item(self_ty, name).map(member).into_iter().collect()
            }
            Meaning::Trait(trait_ref) if wanted.is_some() => {
                let (trait_ref, args) = (trait_ref.clone(), args.to_vec());
                vec![Meaning::Member(ValuePath::Trait { trait_ref, name: name.into(), args })]
            }
            Meaning::Trait(trait_ref) => {
                self.trait_members(trait_ref, name).into_iter().map(member).collect()
            }
            Meaning::Member(_) => Vec::new(),
        }
    }

    /// A path leaves out a parameter that only a bound fixes, as `T` in `I: Iterator<Item = &'a T>`.
    /// Inside that impl it is the parameter itself.
    fn with_own_parameters(&self, member: DefId, args: Vec<Ty>) -> Vec<Ty> {
        let is_unknown = |arg: &Ty| matches!(arg.kind(), TyKind::Unknown(_));
        let mut ancestors = std::iter::successors(Some(self.def), |&def| self.store.parent(def));
        if !args.iter().any(is_unknown) || !ancestors.any(|def| def == member) {
            return args;
        }
        let own = self.store.item(member).generics.identity();
        let is_own = args.iter().zip(&own).all(|(arg, own)| {
            arg == own || is_unknown(arg) || matches!(arg.kind(), TyKind::Projection { .. })
        });
        if is_own { own.into_iter().take(args.len()).collect() } else { args }
    }

    /// Also a type of std that has no model.
    fn is_adt(&self, def: DefId) -> bool {
        match self.store.owner(def) {
            Some(owner) => matches!(owner.class, "Struct" | "Enum" | "Union"),
            None => self.store.key(def).namespace == Namespace::Type,
        }
    }

    fn constructor(&self, adt: DefId, args: &[Ty], variant: usize) -> Meaning {
        Meaning::Member(ValuePath::Constructor { ty: self.adt(adt, args.to_vec()), variant })
    }

    /// A step into a module, a trait or a body.
    fn step_into(
        &self,
        scope: DefId,
        given: &[Ty],
        name: &str,
        args: &[Ty],
        wanted: Option<Namespace>,
    ) -> Vec<Meaning> {
        let own_crate = self.store.crate_of(self.def);
        let lookup = |namespace| match self.store.crate_of(scope) == own_crate {
            true => self.store.declared(scope, name, namespace),
            false => self.store.visible(scope, name, namespace),
        };
        let mut meanings = Vec::new();
        for namespace in [Namespace::Type, Namespace::Value] {
            let is_anonymous = name.starts_with('{') || name.starts_with("promoted[");
            if is_anonymous && namespace == Namespace::Type
                || namespace == Namespace::Value && wanted == Some(Namespace::Type)
            {
                continue;
            }
            for def in lookup(namespace) {
                let owner = self.store.owner(def);
                let is_module = owner.map_or(name.starts_with(char::is_lowercase), |owner| {
                    matches!(owner.class, "Mod" | "Crate")
                });
                let in_std = self.store.crate_of(def) == MODELS
                    && (own_crate != MODELS || def == self.store.root(MODELS));
                meanings.extend(match (namespace, wanted) {
                    (Namespace::Type, None) if is_module && in_std => {
                        Some(Meaning::StdModule(self.store.key(def).path.to_string()))
                    }
                    (Namespace::Type, Some(Namespace::Type)) if is_module && owner.is_some() => {
                        None
                    }
                    (Namespace::Type, Some(Namespace::Value)) => {
                        let has_constructor = owner.is_some_and(|owner| {
                            owner.class == "Struct" && owner.declaration.contains("{constructor#0}")
                        });
                        has_constructor.then(|| self.constructor(def, args, 0))
                    }
                    // What is imported as a struct's constructor has been found as the struct.
                    (Namespace::Value, _) if self.store.key(def).namespace == Namespace::Type => {
                        None
                    }
                    _ if is_anonymous => Some(Meaning::Def(def, given.to_vec())),
                    _ => Some(Meaning::Def(def, args.to_vec())),
                });
            }
        }
        meanings
    }

    /// The bodies that `<T as Trait>::name` could be, as the parent of a closure or an item.
    fn trait_members(&self, trait_ref: &TraitRef, name: &str) -> Vec<(DefId, Vec<Ty>)> {
        let mut members =
            self.store.matching_members(&self.store.trait_impls(trait_ref), &trait_ref.args, name);
        let provided = self.store.declared(trait_ref.def, name, Namespace::Value);
        let provided: Vec<_> =
            provided.into_iter().map(|def| (def, trait_ref.args.clone())).collect();
        // Bounds may rule out an impl that matches, but never the one that this code is in.
        let ancestors: Vec<DefId> =
            std::iter::successors(Some(self.def), |&def| self.store.parent(def)).collect();
        let is_generic = |(def, args): &&(DefId, Vec<Ty>)| {
            let is_own = |(position, arg): (usize, &Ty)| match arg.kind() {
                TyKind::Param { index, .. } => {
                    *index as usize == position
                        || self.store.owner(self.def).is_some() && *def != self.def
                }
                kind => matches!(kind, TyKind::Unknown(_) | TyKind::Projection { .. }),
            };
            ancestors.contains(def) && args.iter().enumerate().all(is_own)
        };
        if let Some(own) = members.iter().chain(&provided).find(is_generic) {
            return vec![own.clone()];
        }
        if members.is_empty() {
            members = provided;
        }
        members
    }
}

fn ambiguous(path: &Path) -> Text {
    format!("`{}`, which rustc prints alike for two items", shorten(path.printed)).into()
}

fn not_found(path: &Path) -> Text {
    format!("`{}`, whose definition was not found", shorten(path.printed)).into()
}
