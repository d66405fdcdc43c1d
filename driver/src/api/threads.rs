//! Judges each `unsafe impl` of `Send` and `Sync` by what its type owns and lends.
//!
//! Guarantees that an impl is covered only if its bounds would give the type that trait, were its raw
//! pointers the boxes and references that its API makes of them. That they are is for the type's
//! obligations to show.

use std::collections::BTreeSet;

use shapecheck_ir::Text;

use super::{
    Api, Entry, adt_of, adts_in, carriers, field_types, is_cell, is_raw_pointer, mutability,
    outer_carriers, peel, slots,
};
use crate::model::{DefId, Item, ItemKind, Ty, TyKind};

/// Types of std that belong to one thread, whatever they hold.
const LOCAL_TYPES: &[&str] = &[
    "rc::Rc",
    "rc::Weak",
    "cell::Ref",
    "cell::RefMut",
    "sync::MutexGuard",
    "sync::RwLockReadGuard",
    "sync::RwLockWriteGuard",
];

pub enum ThreadSafety {
    /// It holds if these functions are proved.
    Covered(Vec<DefId>),
    Broken(Race),
    Unknown(String),
}

pub struct Race {
    pub adt: DefId,
    /// Whether the impl is of `Send`.
    pub is_sent: bool,
    pub param: Text,
    /// The trait that the parameter need not have.
    pub lacking: &'static str,
}

impl Api<'_> {
    /// The impls of `Send` and `Sync`, each with what is known of it.
    pub fn thread_impls(&self) -> Vec<(DefId, ThreadSafety)> {
        self.items.iter().filter_map(|&def| Some((def, self.thread_safety(def)?))).collect()
    }

    pub fn thread_safety(&self, def: DefId) -> Option<ThreadSafety> {
        let item = self.store.item(def);
        let header = item.as_impl().filter(|it| it.is_unsafe)?;
        let is_sent = match &*self.store.path(header.trait_ref.as_ref()?.def) {
            "std::marker::Send" => true,
            "std::marker::Sync" => false,
            _ => return None,
        };
        let TyKind::Adt { def: adt, args, .. } = header.self_ty.kind() else { return None };
        let unknown = |why: String| Some(ThreadSafety::Unknown(why));
        let is_shared = self.is_shared_view(*adt, &mut Vec::new());
        let needed = if is_sent && !is_shared { "Send" } else { "Sync" };
        let mut doubt = None;
        for (index, arg) in args.iter().enumerate() {
            let name = &self.store.item(*adt).generics.params[index].name;
            let is_held = field_types(self.store, *adt).iter().any(|it| holds(it, name));
            if !is_held || self.store.item(*adt).generics.params[index].const_ty.is_some() {
                continue;
            }
            match arg.kind() {
                TyKind::Param { .. } if self.marker_bounds(&item, arg).contains(needed) => {}
                TyKind::Param { name: param, .. }
                    if self.lets_through(&item, arg, (*adt, index), (is_sent, needed)) =>
                {
                    return Some(ThreadSafety::Broken(Race {
                        adt: *adt,
                        is_sent,
                        param: param.clone(),
                        lacking: needed,
                    }));
                }
                _ if carriers(arg).iter().all(|it| it.starts_with('\'')) => {
                    doubt = doubt.or(self.obstacle(arg, is_sent && !is_shared))
                }
                _ => {
                    doubt = Some(format!(
                        "its bounds do not make `{}` `{needed}`",
                        self.store.display(arg)
                    ))
                }
            }
        }
        let functions: Vec<DefId> = self.functions_of(*adt);
        if let Some(why) =
            doubt.or_else(|| self.obstacle(&self.generic_type(*adt), is_sent && !is_shared))
        {
            return unknown(why);
        }
        let is_static = |def: &DefId| matches!(&self.store.item(*def).kind, ItemKind::Static(it) if it.mutable || self.shows_cell(&it.ty));
        if let Some(&user) = functions.iter().find(|&&it| {
            self.graph.may(it, |it| it.calls_foreign || it.callees.iter().any(is_static))
        }) {
            return unknown(format!(
                "`{}` uses C or a static, which may belong to one thread",
                self.store.function_name(user)
            ));
        }
        if is_shared && !self.is_passive(*adt) {
            return unknown("it changes memory that other threads may be using".into());
        }
        Some(ThreadSafety::Covered(functions))
    }

    /// The entries that make or take the type, and its destructors.
    fn functions_of(&self, adt: DefId) -> Vec<DefId> {
        let entries = self.entries.iter().filter(|it| it.types.contains(&adt)).map(|it| it.def);
        entries
            .chain(self.graph.destructors(&self.generic_type(adt)))
            .filter(|&it| self.is_selected(it))
            .collect()
    }

    /// Why what the type holds may not go to another thread, if it `is_owned` there, or else be shared.
    fn obstacle(&self, ty: &Ty, is_owned: bool) -> Option<String> {
        let (mut pending, mut seen) = (vec![(ty.clone(), is_owned)], BTreeSet::new());
        while let Some((ty, is_owned)) = pending.pop() {
            let name = self.store.display(&ty);
            match ty.kind() {
                TyKind::Bool
                | TyKind::Char
                | TyKind::Int(_)
                | TyKind::Float(_)
                | TyKind::Str
                | TyKind::Never => {}
                TyKind::Const(_)
                | TyKind::Symbol { .. }
                | TyKind::Unevaluated(_)
                | TyKind::Param { .. }
                | TyKind::FnPtr(_)
                | TyKind::FnItem(_) => {}
                TyKind::Ref { mutable, pointee, .. } => {
                    pending.push((pointee.clone(), is_owned && *mutable))
                }
                TyKind::Ptr { pointee: part, .. }
                | TyKind::Array(part, _)
                | TyKind::Slice(part) => pending.push((part.clone(), is_owned)),
                TyKind::Tuple(parts) => {
                    pending.extend(parts.iter().map(|it| (it.clone(), is_owned)))
                }
                TyKind::Adt { def, args, .. } => {
                    pending.extend(args.iter().map(|it| (it.clone(), is_owned)));
                    let path = self.store.path(*def);
                    let fields = field_types(self.store, *def);
                    let has_pointer = fields
                        .iter()
                        .any(|it| it.any(&mut |part| is_raw_pointer(self.store, part)));
                    let is_fine = match path
                        .strip_prefix("std::")
                        .filter(|_| self.store.crate_of(*def) == self.store.models())
                    {
                        Some(path) => {
                            !LOCAL_TYPES.contains(&path)
                                && (is_owned
                                    || !(path.starts_with("cell::") && is_cell(self.store, &ty)))
                        }
                        None if !self.is_selected(*def) => {
                            !has_pointer && self.store.item(*def).as_adt().is_some()
                        }
                        None => {
                            !(has_pointer && self.is_plain_data(*def)
                                || self.is_handle(*def)
                                || !is_owned && self.has_shared_writers(*def))
                        }
                    };
                    if !is_fine {
                        return Some(format!(
                            "a `{name}` may share memory that it changes, and threads are not modelled"
                        ));
                    }
                    if self.store.crate_of(*def) != self.store.models()
                        && seen.insert((*def, is_owned))
                    {
                        pending.extend(fields.into_iter().map(|it| (it, is_owned)));
                    }
                }
                TyKind::Projection { .. } if let Some(array) = self.array_of(&ty) => {
                    pending.push((array, is_owned))
                }
                TyKind::Closure { .. }
                | TyKind::Dyn { .. }
                | TyKind::StandIn { .. }
                | TyKind::Projection { .. }
                | TyKind::Opaque { .. }
                | TyKind::Erased
                | TyKind::Unknown(_) => {
                    return Some(format!("nothing says that a `{name}` is thread-safe"));
                }
            }
        }
        None
    }

    /// Whether a method makes another owner from a shared reference, and notes that in shared memory.
    fn is_handle(&self, adt: DefId) -> bool {
        let is_owner = |it: &DefId| self.abstract_types.contains(it) && !self.has_lifetimes(*it);
        self.entries.iter().any(|entry| {
            let made: Vec<DefId> =
                adts_in(&entry.signature.output).into_iter().filter(is_owner).collect();
            let is_shared =
                |it: &(usize, DefId)| mutability(&entry.signature.inputs[it.0]) == Some(false);
            let shares = match entry.subjects.first() {
                Some(subject) => is_shared(subject) && !made.is_empty() && self.mutates(entry.def),
                None => {
                    made.iter().any(|it| *it != adt)
                        && matches!(entry.signature.output.kind(), TyKind::Tuple(_))
                }
            };
            shares && entry.types.contains(&adt) && is_owner(&adt)
        })
    }

    /// Whether others may be reading what a value of the type borrows.
    fn is_shared_view(&self, adt: DefId, open: &mut Vec<DefId>) -> bool {
        if !self.has_lifetimes(adt) || open.contains(&adt) {
            return false;
        }
        open.push(adt);
        self.entries.iter().any(|entry| {
            let mut borrowed = super::Carriers::new();
            entry.signature.output.walk(&mut |part| {
                let is_holder = |held: DefId| {
                    held == adt
                        || self.is_composite(&self.generic_type(held))
                            && field_types(self.store, held)
                                .iter()
                                .any(|it| adts_in(it).contains(&adt))
                };
                if adt_of(part).is_some_and(is_holder) {
                    borrowed
                        .extend(slots(part).into_iter().flatten().filter(|it| it.contains('\'')));
                }
            });
            let lifetimes =
                super::Lifetimes::new(self.store, &self.store.item(entry.def), &entry.signature);
            let flows = |from| !lifetimes.reach(&from).is_disjoint(&borrowed);
            entry.signature.inputs.iter().any(|input| {
                let is_view = adt_of(peel(input)).filter(|_| flows(carriers(peel(input))));
                mutability(input) == Some(false)
                    && (flows(outer_carriers(input)) || is_view == Some(adt))
                    || is_view.is_some_and(|view| self.is_shared_view(view, open))
            })
        })
    }

    /// For `A::Item`, `A`, if the trait is unsafe and each of its impls is for an array of those. The two are then as
    /// thread-safe as each other.
    fn array_of(&self, projection: &Ty) -> Option<Ty> {
        let TyKind::Projection { trait_ref, name, .. } = projection.kind() else { return None };
        let is_element = |def: &DefId| {
            let item = self.store.item(*def);
            let member = item.member(name).map(|it| self.store.item(it));
            matches!(
                (item.as_impl().map(|it| it.self_ty.kind()), member.as_ref().map(|it| &it.kind)),
                (Some(TyKind::Array(element, _)), Some(ItemKind::Alias { ty: Some(ty), .. })) if element == ty
            )
        };
        let impls = self.store.trait_impls(trait_ref);
        let is_unsafe = self.store.item(trait_ref.def).as_trait().is_some_and(|it| it.is_unsafe);
        (is_unsafe && !impls.is_empty() && impls.iter().all(is_element))
            .then(|| trait_ref.self_ty().clone())
    }

    fn marker_bounds(&self, item: &Item, param: &Ty) -> BTreeSet<String> {
        let is_about = |ty: &Ty| ty == param || self.array_of(ty).as_ref() == Some(param);
        let own = item.generics.bounds.iter().filter(|it| is_about(it.trait_ref.self_ty()));
        let (mut pending, mut traits): (Vec<DefId>, _) =
            (own.map(|it| it.trait_ref.def).collect(), BTreeSet::new());
        while let Some(def) = pending.pop() {
            let item = self.store.item(def);
            let is_promise =
                item.as_trait().is_some_and(|it| it.is_unsafe) || self.is_internal(def);
            let name = if self.store.crate_of(def) == self.store.models() {
                item.name.to_string()
            } else if is_promise {
                "unsafe".into()
            } else {
                self.store.path(def).to_string()
            };
            if traits.insert(name) {
                let above = item.generics.bounds.iter().filter(|it| {
                    matches!(it.trait_ref.self_ty().kind(), TyKind::Param { index: 0, .. })
                });
                pending.extend(above.map(|it| it.trait_ref.def));
            }
        }
        traits
    }

    /// Whether safe code can put a type without the `needed` trait there, and reach it from two threads.
    fn lets_through(
        &self,
        item: &Item,
        param: &Ty,
        (adt, index): (DefId, usize),
        (is_sent, needed): (bool, &str),
    ) -> bool {
        let is_free = |item: &Item, param: &Ty| {
            let bounds = self.marker_bounds(item, param);
            // A bound such as `Inner<T>: Sync` may ask as much of `T`.
            let mut subjects = item.generics.bounds.iter().map(|it| it.trait_ref.self_ty());
            !["Sync", "Copy", "unsafe", needed].iter().any(|it| bounds.contains(*it))
                && !subjects.any(|ty| ty != param && ty.any(&mut |part| part == param))
        };
        // Gives the entry's name for the parameter, unless that has bounds which keep it thread-safe.
        let named = |entry: &Entry, ty: &Ty| {
            let TyKind::Adt { def, args, .. } = ty.kind() else { return None };
            let is_open = |arg: &&Ty| {
                matches!(arg.kind(), TyKind::Param { .. })
                    && is_free(&self.store.item(entry.def), arg)
            };
            args.get(index).filter(|_| *def == adt).filter(is_open).cloned()
        };
        let entries =
            || self.entries.iter().filter(|it| !it.is_internal && it.types.contains(&adt));
        let takes = |entry: &Entry| {
            let holders = entry.signature.inputs.iter().map(peel).chain([&entry.signature.output]);
            holders
                .filter_map(|ty| named(entry, ty))
                .any(|param| entry.signature.inputs.contains(&param))
        };
        let lends = |entry: &Entry| {
            let receivers =
                entry.signature.inputs.iter().filter(|it| is_sent || mutability(it) == Some(false));
            receivers.filter_map(|it| named(entry, peel(it))).any(|param| {
                entry.signature.output.any(&mut |it| *it == Ty::reference(false, param.clone()))
            })
        };
        let mut makers = entries().filter(|it| adts_in(&it.signature.output).contains(&adt));
        let can_be_made =
            makers.any(|entry| entry.signature.output.any(&mut |ty| named(entry, ty).is_some()));
        is_free(item, param)
            && can_be_made
            && if needed == "Send" { entries().any(takes) } else { entries().any(lends) }
    }
}

/// Whether a field may hold a value of the parameter, or point to one.
fn holds(ty: &Ty, param: &Text) -> bool {
    !matches!(ty.kind(), TyKind::FnPtr(_)) && carriers(ty).contains(param)
}
