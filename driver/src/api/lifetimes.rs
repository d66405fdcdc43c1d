//! What a signature lets a caller do with a result, and obliges it to keep alive.
//!
//! A *carrier* is a lifetime or a type parameter, since a value of either may hold a borrow. In
//! `fn get<'a>(&'a self, key: &K) -> Option<&'a V>` the borrow of `self` is carried by `'a` into the
//! result, and that of `key` is carried nowhere.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::repeat;

use shapecheck_ir::Text;

use super::field_types;
use crate::model::{DefId, Item, Signature, Ty, TyKind};
use crate::store::Store;

pub type Carriers = BTreeSet<Text>;

pub const STATIC: &str = "'static";
/// Carries what an `impl Trait` in a result captures, which is every type parameter.
const CAPTURED: &str = "impl";

#[derive(Default)]
pub struct Lifetimes {
    /// `(longer, shorter)`.
    outlives: Vec<(Text, Text)>,
}

impl Lifetimes {
    pub fn new(store: &Store, function: &Item, signature: &Signature) -> Lifetimes {
        let generics = &function.generics;
        let mut outlives = generics.outlives.clone();
        outlives.extend(generics.params.iter().map(|param| (param.name.clone(), CAPTURED.into())));
        for bound in &generics.bounds {
            if let TyKind::Param { name, .. } = bound.trait_ref.self_ty().kind()
                && is_static_trait(store, bound.trait_ref.def, 0)
            {
                outlives.push((name.clone(), STATIC.into()));
            }
        }
        for ty in signature.inputs.iter().chain([&signature.output]) {
            outlives.extend(implied_bounds(store, ty, &mut Vec::new()));
        }
        Lifetimes { outlives }
    }

    /// All that carries a borrow which one of `from` does.
    pub fn reach(&self, from: &Carriers) -> Carriers {
        let (mut reached, mut pending) = (from.clone(), Vec::from_iter(from));
        while let Some(carrier) = pending.pop() {
            for (_, shorter) in self.outlives.iter().filter(|(longer, _)| longer == carrier) {
                if reached.insert(shorter.clone()) {
                    pending.push(shorter);
                }
            }
        }
        reached
    }
}

/// What must outlive what for the type to be well formed. In `&'a T` all of `T` outlives `'a`, and a
/// struct inherits that from its fields.
fn implied_bounds(store: &Store, ty: &Ty, open: &mut Vec<DefId>) -> Vec<(Text, Text)> {
    let mut bounds = Vec::new();
    ty.walk(&mut |part| match part.kind() {
        TyKind::Ref { pointee, region, .. } => {
            let pairs = |outer: &Text| carriers(pointee).into_iter().zip(repeat(outer.clone()));
            bounds.extend(region.name.iter().flat_map(pairs));
        }
        TyKind::Adt { def, regions, .. } if !regions.0.is_empty() && !open.contains(def) => {
            let generics = &store.item(*def).generics;
            let mut own = generics.outlives.clone();
            open.push(*def);
            for field in field_types(store, *def) {
                own.extend(implied_bounds(store, &field, open));
            }
            open.pop();
            let names = generics.lifetimes.iter().chain(generics.params.iter().map(|it| &it.name));
            let given: BTreeMap<&Text, Carriers> = names.zip(slots(part)).collect();
            for (longer, shorter) in own {
                let [longer, shorter] =
                    [longer, shorter].map(|it| given.get(&it).into_iter().flatten());
                bounds
                    .extend(longer.flat_map(|it| repeat(it.clone()).zip(shorter.clone().cloned())));
            }
        }
        _ => {}
    });
    bounds
}

fn is_static_trait(store: &Store, def: DefId, depth: usize) -> bool {
    let generics = &store.item(def).generics;
    def == store.std_type("any::Any")
        || generics.outlives.contains(&("Self".into(), STATIC.into()))
        || depth < 8
            && generics.bounds.iter().any(|bound| {
                matches!(bound.trait_ref.self_ty().kind(), TyKind::Param { index: 0, .. })
                    && is_static_trait(store, bound.trait_ref.def, depth + 1)
            })
}

pub fn carriers(ty: &Ty) -> Carriers {
    let mut names = BTreeSet::new();
    ty.map_regions(&mut |region| {
        names.extend(region.name.clone());
        region.clone()
    });
    ty.walk(&mut |part| match part.kind() {
        TyKind::Param { name, .. } => _ = names.insert(name.clone()),
        TyKind::Opaque { .. } => _ = names.insert(CAPTURED.into()),
        _ => {}
    });
    names
}

/// What carries the borrow that a reference is.
pub fn outer_carriers(ty: &Ty) -> Carriers {
    match ty.kind() {
        TyKind::Ref { region, .. } => region.name.iter().cloned().collect(),
        _ => carriers(ty),
    }
}

/// The carriers of each *slot* of a type: of its lifetime arguments, and then of its type arguments.
pub fn slots(ty: &Ty) -> Vec<Carriers> {
    let TyKind::Adt { args, regions, .. } = ty.kind() else { return Vec::new() };
    let lifetimes = regions.0.iter().map(|region| region.name.iter().cloned().collect());
    lifetimes.chain(args.iter().map(carriers)).collect()
}

/// The parts of a type that a caller gets by taking apart tuples, `Option`s and `Result`s.
pub fn leaves(store: &Store, ty: &Ty) -> Vec<Ty> {
    let is_wrapper =
        |def| ["option::Option", "result::Result"].iter().any(|path| store.std_type(path) == def);
    match ty.kind() {
        TyKind::Tuple(parts) => parts.iter().flat_map(|part| leaves(store, part)).collect(),
        TyKind::Adt { def, args, .. } if is_wrapper(*def) => {
            args.iter().flat_map(|part| leaves(store, part)).collect()
        }
        _ => vec![ty.clone()],
    }
}

/// What a reference points to; any other type itself.
pub fn peel(ty: &Ty) -> &Ty {
    if let TyKind::Ref { pointee, .. } = ty.kind() { pointee } else { ty }
}

/// Whether the type is a `&mut`, if it is a reference.
pub fn mutability(ty: &Ty) -> Option<bool> {
    if let TyKind::Ref { mutable, .. } = ty.kind() { Some(*mutable) } else { None }
}
