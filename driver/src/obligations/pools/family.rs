//! Guesses from the code which types are handles of one family.
//!
//! A wrong guess costs a proof and never fakes one: all that is kept apart is required to be
//! separate.

use std::rc::Rc;

use shapecheck_ir::references::{Item, References};
use shapecheck_ir::{Allocator, BinaryOp, Body, Op};

use super::pool::count_type;
use crate::api::{Entry, adt_of, adts_in, field_types, leaves, peel};
use crate::lowering::Scalar;
use crate::model::{Ty, TyKind, Visibility};
use crate::obligations::Writer;
use crate::obligations::instances::Call;

/// Types that make ever larger types of themselves are followed this far.
const MAX_MEMBERS: usize = 4;

pub struct Family {
    pub name: String,
    pub(super) members: Vec<Member>,
    /// The type of a pool of its handles.
    pub(super) pool: Ty,
    /// Whether its handles are guards, which borrow from another value.
    pub is_borrowing: bool,
    /// Whether a method turns a handle into a raw pointer.
    pub(super) has_tallies: bool,
    /// Whether a method or a destructor may run code of the caller's.
    pub(super) calls_back: bool,
}

pub(super) struct Member {
    pub ty: Ty,
    /// All that a handle consists of.
    pub scalars: Vec<Scalar>,
}

impl Family {
    pub fn types(&self) -> impl Iterator<Item = &Ty> {
        self.members.iter().map(|member| &member.ty)
    }

    pub(super) fn has(&self, ty: &Ty) -> bool {
        self.types().any(|each| each == ty)
    }
}

impl Writer<'_, '_> {
    pub(in crate::obligations) fn family_of(&mut self, ty: &Ty) -> Option<Rc<Family>> {
        if let Some(family) = self.families.get(ty) {
            return family.clone();
        }
        let family = self.find_family(ty).map(Rc::new);
        self.pools.extend(family.iter().map(|family| (family.pool.clone(), family.clone())));
        for member in family.iter().flat_map(|family| family.types()).chain([ty]) {
            self.families.insert(member.clone(), family.clone());
        }
        family
    }

    fn find_family(&mut self, ty: &Ty) -> Option<Family> {
        let is_borrowing = self.api.has_lifetimes(adt_of(ty)?);
        let (mut members, mut shares) = (vec![self.member(ty, is_borrowing)?], false);
        let mut next = 0;
        while let Some(ty) = members.get(next).map(|member| member.ty.clone()) {
            next += 1;
            let adt = adt_of(&ty)?;
            for entry in self.entries_of(adt) {
                if !self.may_share(&self.api.entries[entry], is_borrowing) {
                    continue;
                }
                let pattern = self.pattern(entry, adt)?;
                for call in self.calls(entry, Some((&pattern, &ty))).unwrap_or_default() {
                    let Some(related) = self.shared_by(&call, is_borrowing) else { continue };
                    shares = true;
                    for member in related {
                        if members.len() < MAX_MEMBERS
                            && members.iter().all(|known| known.ty != member.ty)
                        {
                            members.push(member);
                        }
                    }
                }
            }
        }
        shares.then_some(())?;

        let entries =
            members.iter().filter_map(|it| adt_of(&it.ty)).flat_map(|adt| self.entries_of(adt));
        let entries: Vec<&Entry> =
            entries.map(|id| &self.api.entries[id]).filter(|it| !it.subjects.is_empty()).collect();
        let destructors = members.iter().flat_map(|member| self.api.graph.destructors(&member.ty));
        let calls_back = entries.iter().map(|entry| entry.def).chain(destructors).any(|def| {
            self.api.graph.may(def, |effects| effects.calls_back || effects.calls_foreign)
        });
        let has_tallies =
            entries.iter().any(|it| crate::api::is_raw_pointer(self.store, &it.signature.output));
        let fields =
            members.iter().flat_map(|member| [count_type(), member.ty.clone(), count_type()]);
        let address = Ty::new(TyKind::Ptr { mutable: false, pointee: Ty::unit() });
        let pool = Ty::new(TyKind::Tuple(fields.chain([address]).collect()));
        let calls_back = calls_back && !is_borrowing;
        Some(Family {
            name: self.store.display(ty),
            members,
            pool,
            is_borrowing,
            has_tallies,
            calls_back,
        })
    }

    /// A handle has a destructor, and is a few hidden numbers and addresses.
    fn member(&mut self, ty: &Ty, is_borrowing: bool) -> Option<Member> {
        let adt = adt_of(ty)
            .filter(|&adt| self.is_abstract(ty) && self.api.has_lifetimes(adt) == is_borrowing)?;
        let item = self.store.item(adt);
        let mut fields = item.as_adt()?.variants.iter().flat_map(|variant| &variant.fields);
        if fields.any(|field| field.visibility == Visibility::Public)
            || !self.lowerer.needs_drop(ty)
        {
            return None;
        }
        let scalars = self.lowerer.scalars(ty)?;
        scalars.iter().any(|scalar| scalar.is_address).then(|| Member { ty: ty.clone(), scalars })
    }

    /// Whether the entry makes a value from one that it may only look at, and notes that somewhere;
    /// or makes owners of two types at once, like the ends of a channel.
    fn may_share(&self, entry: &Entry, is_borrowing: bool) -> bool {
        let api = self.api;
        let mut made = leaves(self.store, &entry.signature.output);
        made.retain(|ty| {
            api.is_abstract(ty)
                && adt_of(ty).is_some_and(|adt| api.has_lifetimes(adt) == is_borrowing)
        });
        let Some(&(position, adt)) = entry.subjects.first() else {
            return !is_borrowing
                && matches!(entry.signature.output.kind(), TyKind::Tuple(_))
                && matches!(&made[..], [first, second] if first != second);
        };
        let counted =
            ["rc::Rc", "rc::Weak", "sync::Arc", "sync::Weak"].map(|path| self.store.std_type(path));
        let holds_count = || {
            field_types(self.store, adt)
                .iter()
                .flat_map(adts_in)
                .any(|held| counted.contains(&held))
        };
        // C is not linked yet, so it may copy as well as count. Views are better off without a pool.
        let has_views = || api.family(adt).into_iter().any(|each| api.has_lifetimes(each));
        !made.is_empty()
            && matches!(entry.signature.inputs[position].kind(), TyKind::Ref { mutable: false, .. })
            && (api.mutates(entry.def) || holds_count())
            && !(api.graph.may(entry.def, |effects| effects.calls_foreign)
                && !is_borrowing
                && has_views())
    }

    /// The handles that such a call takes and makes. A copy would have to allocate.
    fn shared_by(&mut self, call: &Call, is_borrowing: bool) -> Option<Vec<Member>> {
        let outputs = leaves(self.store, &call.callee.output);
        let made: Vec<Member> =
            outputs.iter().filter_map(|ty| self.member(ty, is_borrowing)).collect();
        let Some(&(position, _)) = self.api.entries[call.entry].subjects.first() else {
            return (made.len() > 1).then_some(made);
        };
        let source = self.member(peel(&call.callee.inputs[position]), is_borrowing);
        let allocates = |_: &Body, op: &Op| matches!(op, Op::Alloc { allocator, .. } if *allocator != Allocator::Stack);
        (!made.is_empty()
            && (source.is_some() || is_borrowing)
            && !self.may_execute(call, allocates))
        .then(|| source.into_iter().chain(made).collect())
    }

    pub(super) fn adds_bytes(&mut self, call: &Call) -> bool {
        self.may_execute(call, |body, op| {
            matches!(op, Op::Binary { op: BinaryOp::Add, dest, .. } if body.registers[*dest].size == 1)
        })
    }

    /// It goes by lowered code, which is closer than generic MIR.
    fn may_execute(&mut self, call: &Call, test: impl Fn(&Body, &Op) -> bool) -> bool {
        self.lowerer.drain();
        let program = &*self.lowerer.program;
        let references = References::from_items(program, vec![Item::Function(call.callee.id)]);
        let mut bodies =
            references.items().filter_map(|item| program.functions[item.function()?].body.as_ref());
        bodies.any(|body| {
            body.blocks.values().flat_map(|block| &block.insts).any(|inst| test(body, &inst.op))
        })
    }
}
