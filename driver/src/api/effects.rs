//! What each generic body calls and does, as far as its MIR shows without instantiating it.
//!
//! Every answer errs towards "it may".

mod scan;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::scan::{Scan, box_pointers};
use super::types::{adt_of, adts_in, field_types, is_address, may_be_same};
use crate::model::{DefId, ItemKind, Local, Span, TraitRef, Ty, TyKind};
use crate::store::Store;

#[derive(Default)]
pub struct Effects {
    /// The bodies that it may run or hand to other code: functions, closures, constants, statics.
    pub callees: BTreeSet<DefId>,
    pub is_unreadable: bool,
    /// Whether some of it cannot be read, as `async` code cannot. Its callees are then all that it names.
    pub is_partly_unread: bool,
    pub calls_foreign: bool,
    /// Whether it may change or free memory that it has only a shared reference or a pointer to.
    pub mutates: bool,
    /// The locals through which it does.
    pub written: BTreeSet<Local>,
    /// The locals that it passes to each callee, or drops with it, each after its place among the arguments.
    pub passed: BTreeMap<DefId, BTreeSet<(usize, Local)>>,
    /// Whether it may come by a pointer that it was not given: from a static, or from a number.
    pub conjures: bool,
    /// Whether it may run code that its caller chose.
    pub calls_back: bool,
    /// Whether it may hide a value of a parameter behind a trait object or a function pointer.
    pub erases: bool,
    /// Whether its own code may lose a value without dropping it.
    pub may_leak: bool,
    /// Where it makes a value by unsafe means, each with the value's type.
    pub unsafe_sources: Vec<(Ty, Span)>,
    /// Where it calls a closure of its caller's, each with the types of the arguments.
    pub callbacks: Vec<(Ty, Span)>,
    /// The last place that sets its result.
    pub result: Option<Span>,
    /// Whether it may copy the bytes of a value of a parameter, and leave the original.
    pub duplicates: bool,
    /// The types whose fields it uses at all.
    pub reads: BTreeSet<DefId>,
    /// The types whose fields it may set, move or lend.
    pub writes: BTreeSet<DefId>,
    /// The types of which it has a value or a pointer.
    pub mentions: BTreeSet<DefId>,
    /// The types that it could treat as bytes: through raw pointers, or by unsafe library calls.
    pub exposes: BTreeSet<DefId>,
}

pub struct CallGraph<'s> {
    store: &'s Store,
    /// Those of the selected crates.
    items: Vec<DefId>,
    /// The trait impls of the selected crates, by the types that their headers mention.
    impls: FxHashMap<DefId, Vec<DefId>>,
    effects: RefCell<FxHashMap<DefId, Rc<Effects>>>,
}

impl<'s> CallGraph<'s> {
    pub fn new(store: &'s Store, items: &[DefId]) -> CallGraph<'s> {
        let mut impls = FxHashMap::<_, Vec<_>>::default();
        for &def in items {
            let item = store.item(def);
            if let Some(trait_ref) = item.as_impl().and_then(|each| each.trait_ref.as_ref()) {
                // `impl From<List> for Vec` is no method of every `Vec`.
                let own = |ty| {
                    adts_in(ty)
                        .into_iter()
                        .filter(|&adt| store.crate_of(adt) == store.crate_of(def))
                        .collect::<Vec<_>>()
                };
                let owners = trait_ref.args.iter().map(own).find(|adts| !adts.is_empty());
                for adt in owners.unwrap_or_default() {
                    impls.entry(adt).or_default().push(def);
                }
            }
        }
        CallGraph { store, items: items.to_vec(), impls, effects: RefCell::default() }
    }

    pub fn effects(&self, def: DefId) -> Rc<Effects> {
        if let Some(effects) = self.effects.borrow().get(&def) {
            return effects.clone();
        }
        let mut effects = match self.store.body(def) {
            Ok(body) => Scan {
                graph: self,
                body: &body,
                box_pointers: box_pointers(self.store, &body),
                effects: Effects::default(),
            }
            .run(),
            Err(_) => Effects {
                is_unreadable: true,
                is_partly_unread: true,
                mutates: true,
                calls_back: true,
                ..Effects::default()
            },
        };
        if effects.is_partly_unread && self.store.selected().contains(&self.store.crate_of(def)) {
            effects.callees.extend(self.named_in(def));
        }
        let effects = Rc::new(effects);
        self.effects.borrow_mut().insert(def, effects.clone());
        effects
    }

    /// The bodies of the selected crates that `def` could lead to, going by the words in its code.
    fn named_in(&self, def: DefId) -> Vec<DefId> {
        let (store, words) = (self.store, self.store.words_in(def));
        let is_named =
            |def: DefId| words.as_ref().is_none_or(|it| it.contains(&*store.short_name(def)));
        let mut named = Vec::new();
        for item in self.items.iter().filter(|&&it| is_named(it)).map(|&it| store.item(it)) {
            // MIR spells a method with its trait, or else with its type.
            let container = item.parent.map(|parent| store.item(parent));
            let spelt_with = container.as_ref().and_then(|it| it.as_impl()).and_then(|it| {
                it.trait_ref
                    .as_ref()
                    .map_or(adt_of(&it.self_ty), |implemented| Some(implemented.def))
            });
            let has_code = match &item.kind {
                ItemKind::Function(function) => function.has_body,
                ItemKind::Const { has_body } => *has_body,
                ItemKind::Static(own) => !own.is_foreign,
                _ => false,
            };
            if has_code && spelt_with.is_none_or(is_named) {
                named.push(item.def);
            } else if item.as_adt().is_some() {
                named.extend(self.trait_methods(item.def));
                named.extend(self.destructors(&Ty::adt(item.def, item.generics.identity())));
            }
        }
        named
    }

    /// `start`, and all that it leads to through bodies that pass `enter`.
    pub fn reach(
        &self,
        start: impl IntoIterator<Item = DefId>,
        enter: impl Fn(DefId) -> bool,
    ) -> Vec<DefId> {
        let mut reached: Vec<DefId> = start.into_iter().collect();
        let mut seen: FxHashSet<DefId> = reached.iter().copied().collect();
        let mut next = 0;
        while let Some(&def) = reached.get(next) {
            next += 1;
            let effects = self.effects(def);
            reached.extend(
                effects.callees.iter().filter(|&&callee| seen.insert(callee) && enter(callee)),
            );
        }
        reached
    }

    /// Whether `test` holds of the body, or of one that it leads to in any crate.
    pub fn may(&self, def: DefId, test: impl Fn(&Effects) -> bool) -> bool {
        self.reach([def], |_| true).into_iter().any(|def| test(&self.effects(def)))
    }

    /// The members of the selected crates' trait impls for the type.
    pub fn trait_methods(&self, adt: DefId) -> Vec<DefId> {
        let impls = self.impls.get(&adt).into_iter().flatten().map(|&def| self.store.item(def));
        let members =
            impls.flat_map(|item| item.as_impl().map_or(Vec::new(), |each| each.items.clone()));
        members
            .map(|(_, def)| def)
            .filter(|&def| self.store.item(def).as_function().is_some())
            .collect()
    }

    /// The `drop` methods, outside std, that dropping a value of the type may run.
    pub fn destructors(&self, ty: &Ty) -> Vec<DefId> {
        let (mut pending, mut seen, mut found) =
            (vec![ty.clone()], FxHashSet::default(), Vec::new());
        let drop_trait = self.store.std_type("ops::Drop");
        while let Some(ty) = pending.pop() {
            match ty.kind() {
                TyKind::Ref { .. } | TyKind::Ptr { .. } | TyKind::FnPtr(_) | TyKind::FnItem(_) => {}
                TyKind::Adt { .. } if is_address(self.store, &ty) => {}
                TyKind::Adt { def, args, .. } => {
                    pending.extend(args.iter().cloned());
                    if self.store.crate_of(*def) != self.store.models() && seen.insert(*def) {
                        pending.extend(field_types(self.store, *def));
                        found.extend(self.implementations(
                            &TraitRef { def: drop_trait, args: vec![ty.clone()] },
                            "drop",
                        ));
                    }
                }
                TyKind::Closure { def, .. } if seen.insert(*def) => {
                    pending.extend(self.store.captures(*def).unwrap_or_default());
                }
                _ => ty.for_each_child(&mut |child| pending.push(child.clone())),
            }
        }
        found
    }

    /// The bodies outside std that `<T as Trait>::name` may be.
    fn implementations(&self, trait_ref: &TraitRef, name: &str) -> Vec<DefId> {
        let store = self.store;
        let outside_std = |def: &DefId| store.crate_of(*def) != store.models();
        let fits = |def: &DefId| {
            let item = store.item(*def);
            item.as_impl()
                .is_some_and(|definition| may_be_same(&definition.self_ty, trait_ref.self_ty()))
        };
        let impls: Vec<DefId> =
            store.trait_impls(trait_ref).into_iter().filter(outside_std).filter(fits).collect();
        let mut members: Vec<DefId> =
            impls.iter().filter_map(|&def| store.item(def).member(name)).collect();
        if (members.is_empty() || members.len() < impls.len()) && outside_std(&trait_ref.def) {
            members.extend(
                store.item(trait_ref.def).member(name).filter(|&def| store.body(def).is_ok()),
            );
        }
        members
    }
}
