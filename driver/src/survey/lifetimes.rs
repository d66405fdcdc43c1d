//! What a signature lets a caller do with a result, and obliges it to keep alive.

use std::collections::BTreeSet;

use shapecheck_ir::Text;

use crate::model::{Item, Signature, Ty, TyKind};
use crate::store::Store;

/// How long a result may be kept, compared with the value that the function was called on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tie {
    /// It borrows that value.
    Borrow,
    /// It borrows what that value borrows, as the items of an iterator do.
    Lender,
    /// It may outlive that value and all that it borrows.
    Free,
    /// Its parts differ.
    Mixed,
}

/// How long an argument has to live.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Call,
    Result,
    /// The callee may store it.
    Ever,
}

pub struct Lifetimes<'a> {
    store: &'a Store,
    signature: &'a Signature,
    /// `(longer, shorter)`.
    outlives: Vec<(Text, Text)>,
}

impl<'a> Lifetimes<'a> {
    pub fn new(store: &'a Store, function: &Item, signature: &'a Signature) -> Lifetimes<'a> {
        let mut outlives = function.generics.outlives.clone();
        // `&'a T` is only well formed if all in `T` outlives `'a`.
        for ty in signature.inputs.iter().chain([&signature.output]) {
            ty.walk(&mut |part| {
                if let (TyKind::Ref { pointee, .. }, Some(outer)) = (part.kind(), borrow_of(part)) {
                    outlives
                        .extend(regions(pointee).into_iter().map(|inner| (inner, outer.clone())));
                }
            });
        }
        Lifetimes { store, signature, outlives }
    }

    /// Whether something borrowed for one of `from` stays borrowed for one of `to`.
    fn flows(&self, from: impl IntoIterator<Item = Text>, to: &BTreeSet<Text>) -> bool {
        let mut reached: Vec<Text> = from.into_iter().collect();
        let mut next = 0;
        while let Some(region) = reached.get(next).cloned() {
            if to.contains(&region) {
                return true;
            }
            for (longer, shorter) in &self.outlives {
                if *longer == region && !reached.contains(shorter) {
                    reached.push(shorter.clone());
                }
            }
            next += 1;
        }
        false
    }

    /// The tie between the result and the input at `subject`.
    pub fn tie(&self, subject: usize) -> Tie {
        let input = &self.signature.inputs[subject];
        let parts = leaves(self.store, &self.signature.output);
        let mut ties =
            parts.iter().map(outer_regions).filter(|part| !part.is_empty()).map(|mut part| {
                part.remove("'static");
                if self.flows(borrow_of(input), &part) {
                    Tie::Borrow
                } else if self.flows(regions(peel(input)), &part) {
                    Tie::Lender
                } else {
                    Tie::Free
                }
            });
        let first = ties.next().unwrap_or(Tie::Free);
        if ties.all(|tie| tie == first) { first } else { Tie::Mixed }
    }

    /// How long the references in the input at `position` have to stay valid.
    pub fn need(&self, position: usize) -> Need {
        let mut borrows = Vec::new();
        self.signature.inputs[position].walk(&mut |part| borrows.extend(borrow_of(part)));
        let mut stored = BTreeSet::from(["'static".into()]);
        for (other, input) in self.signature.inputs.iter().enumerate() {
            if other != position && matches!(input.kind(), TyKind::Ref { .. }) {
                stored.extend(regions(peel(input)));
            }
        }
        if self.flows(borrows.iter().cloned(), &stored) {
            Need::Ever
        } else if self.flows(borrows, &regions(&self.signature.output)) {
            Need::Result
        } else {
            Need::Call
        }
    }

    /// Whether the input at `subject` stays borrowed for the rest of its life, as by `&'a mut Self`
    /// where `Self` is `Parser<'a>`.
    pub fn borrows_for_ever(&self, subject: usize) -> bool {
        let input = &self.signature.inputs[subject];
        let mut own = regions(peel(input));
        own.insert("'static".into());
        self.flows(borrow_of(input), &own)
    }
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

fn borrow_of(ty: &Ty) -> Option<Text> {
    if let TyKind::Ref { region, .. } = ty.kind() { region.name.clone() } else { None }
}

fn regions(ty: &Ty) -> BTreeSet<Text> {
    let mut names = BTreeSet::new();
    ty.map_regions(&mut |region| {
        names.extend(region.name.clone());
        region.clone()
    });
    names
}

/// The lifetimes that bound the use of a value.
fn outer_regions(ty: &Ty) -> BTreeSet<Text> {
    borrow_of(ty).map_or_else(|| regions(ty), |outer| BTreeSet::from([outer]))
}
