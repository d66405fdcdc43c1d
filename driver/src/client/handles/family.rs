//! Guesses from the code which types are handles of one family.
//!
//! A wrong guess costs a proof and never fakes one: either client requires separation of all that it
//! keeps apart.

use std::rc::Rc;

use super::pool::count_type;
use crate::client::Client;
use crate::client::calls::Call;
use crate::lowering::Scalar;
use crate::model::{Ty, TyKind, Visibility};
use crate::survey::{Entry, adt_of, adts_in, field_types, leaves, peel};

/// Types that make ever larger types of themselves are followed this far.
const MAX_MEMBERS: usize = 4;

pub struct Family {
    pub(super) name: String,
    pub(super) members: Vec<Member>,
    /// The type of a pool of its handles.
    pub(super) pool: Ty,
    /// Its constructors and operations.
    pub(super) calls: Vec<Rc<Call>>,
    /// Whether one of those, or a destructor, may run code of the caller's.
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

    /// Where the call takes handles, by value or by reference.
    pub(super) fn positions(&self, call: &Call) -> Vec<usize> {
        let inputs = &call.callee.inputs;
        (0..inputs.len()).filter(|&position| self.has(peel(&inputs[position]))).collect()
    }
}

impl Client<'_, '_> {
    pub(in crate::client) fn family_of(&mut self, ty: &Ty) -> Option<Rc<Family>> {
        if let Some(family) = self.families.get(ty) {
            return family.clone();
        }
        let family = self.find_family(ty).map(Rc::new);
        for member in family.iter().flat_map(|family| family.types()).chain([ty]) {
            self.families.insert(member.clone(), family.clone());
        }
        family
    }

    fn find_family(&mut self, ty: &Ty) -> Option<Family> {
        let (mut members, mut shares) = (vec![self.member(ty)?], false);
        let mut next = 0;
        while let Some(ty) = members.get(next).map(|member| member.ty.clone()) {
            next += 1;
            for entry in self.entries_of(adt_of(&ty)?) {
                if !self.may_share(&self.survey.entries[entry]) {
                    continue;
                }
                for call in self.calls(entry, Some(&ty)) {
                    let Some(related) = self.shared_by(&call) else { continue };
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

        let (mut calls, mut bodies) = (Vec::<Rc<Call>>::new(), Vec::new());
        for member in &members {
            bodies.extend(self.survey.graph.destructors(&member.ty));
            for entry in self.entries_of(adt_of(&member.ty)?) {
                for call in self.calls(entry, Some(&member.ty)) {
                    if calls.iter().all(|known| known.callee.id != call.callee.id) {
                        bodies.push(self.survey.entries[entry].def);
                        calls.push(call);
                    }
                }
            }
        }
        let calls_back = bodies.into_iter().any(|def| {
            self.survey.graph.may(def, |effects| effects.calls_back || effects.calls_foreign)
        });
        let fields =
            members.iter().flat_map(|member| [count_type(), member.ty.clone(), count_type()]);
        let address = Ty::new(TyKind::Ptr { mutable: false, pointee: Ty::unit() });
        let pool = Ty::new(TyKind::Tuple(fields.chain([address]).collect()));
        Some(Family { name: self.store.display(ty), members, pool, calls, calls_back })
    }

    /// A handle borrows nothing, has a destructor, and is a few hidden numbers and addresses.
    fn member(&mut self, ty: &Ty) -> Option<Member> {
        let adt = adt_of(ty)
            .filter(|&adt| self.survey.is_abstract(ty) && !self.survey.has_lifetimes(adt))?;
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

    /// Whether the entry makes an owner from one that it may only look at, and notes that somewhere;
    /// or makes owners of two types at once, like the ends of a channel.
    fn may_share(&self, entry: &Entry) -> bool {
        let survey = self.survey;
        let mut made = leaves(self.store, &entry.signature.output);
        made.retain(|ty| {
            survey.is_abstract(ty) && !adt_of(ty).is_some_and(|adt| survey.has_lifetimes(adt))
        });
        let Some(&(position, adt)) = entry.subjects.first() else {
            return matches!(entry.signature.output.kind(), TyKind::Tuple(_))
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
        // C is not linked yet, so it may copy as well as count. Views are better off in the other client.
        let has_views = || survey.family(adt).into_iter().any(|each| survey.has_lifetimes(each));
        !made.is_empty()
            && matches!(entry.signature.inputs[position].kind(), TyKind::Ref { mutable: false, .. })
            && (survey.mutates(entry.def) || holds_count())
            && !(survey.graph.may(entry.def, |effects| effects.calls_foreign) && has_views())
    }

    /// The handles that such a call takes and makes. A copy would have to allocate.
    fn shared_by(&mut self, call: &Call) -> Option<Vec<Member>> {
        let outputs = leaves(self.store, &call.callee.output);
        let made: Vec<Member> = outputs.iter().filter_map(|ty| self.member(ty)).collect();
        let Some(&(position, _)) = self.survey.entries[call.entry].subjects.first() else {
            return (made.len() > 1).then_some(made);
        };
        let source = self.member(peel(&call.callee.inputs[position]))?;
        (!made.is_empty() && !self.allocates(call))
            .then(|| std::iter::once(source).chain(made).collect())
    }
}
