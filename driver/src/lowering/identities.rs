//! Type parameters that code compares with particular types, as in `TypeId::of::<T>() == TypeId::of::<u8>()`.
//!
//! A stand-in is none of those types, so each is a case of its own. Guarantees that a proof takes a stand-in to
//! differ from a type only if that case was tried.

use std::collections::BTreeMap;

use shapecheck_ir::{BinaryOp, Comparison, FunctionBuilder, FunctionId, Operand, Terminator};

use super::body::BodyLowering;
use super::observations::Observed;
use super::{Emitter, Lowerer};
use crate::api::adt_of;
use crate::model::{Ty, TyKind};

/// The size of a type's number.
const NUMBER: u8 = 4;

#[derive(Default)]
pub(super) struct Identities {
    /// Cases name these by their index.
    pub types: Vec<Ty>,
    /// Says of the numbers of two types whether one is a stand-in that was also tried as the other.
    table: Option<FunctionId>,
}

impl BodyLowering<'_, '_, '_> {
    /// Notes that the body asks for the `TypeId` of `ty`, which it may compare with any other that it asks for.
    pub(super) fn note_identity(&mut self, ty: &Ty) {
        let is_particular = |ty: &Ty| ty.stand_ins().is_empty() && ty.symbols().is_empty();
        for other in &self.identified {
            for (stand_in, particular) in [(ty, other), (other, ty)] {
                if matches!(stand_in.kind(), TyKind::StandIn { .. }) && is_particular(particular) {
                    let types = &mut self.e.cx.identities.types;
                    if !types.contains(particular) {
                        types.push(particular.clone());
                    }
                    let index = types.iter().position(|it| it == particular);
                    self.e.cx.observed_mut(stand_in).types.extend(index);
                }
            }
        }
        self.identified.push(ty.clone());
    }
}

impl Emitter<'_, '_> {
    pub(super) fn is_tried_as(&mut self, numbers: Vec<Operand>) -> Operand {
        if self.cx.identities.table.is_none() {
            self.cx.identities.table =
                Some(self.cx.program.declare_function("the types that were tried"));
            self.cx.define_identities(&[]);
        }
        let dest = self.out.register(1);
        let table = self.cx.identities.table.map_or(Operand::Uninit, Operand::Function);
        self.out.call(Some(dest), table, numbers, None);
        dest.into()
    }
}

impl Lowerer<'_> {
    /// `tried` has each stand-in with what was tried in its place.
    pub(super) fn define_identities(&mut self, tried: &[(Ty, Observed)]) {
        let Some(table) = self.identities.table else { return };
        let mut pairs = Vec::new();
        for (stand_in, index) in
            tried.iter().flat_map(|(ty, tried)| tried.types.iter().map(move |index| (ty, index)))
        {
            let particular = self.identities.types[*index].clone();
            if let (Ok(one), Ok(other)) =
                (self.type_number(stand_in), self.type_number(&particular))
            {
                pairs.extend([[one, other], [other, one]]);
            }
        }
        pairs.sort_unstable();
        let mut out = FunctionBuilder::new(Some(1), self.nowhere);
        let given = [(); 2].map(|()| Operand::from(out.param(NUMBER)));
        let mut found = Operand::Const(0);
        for pair in pairs {
            let [left, right] = [0, 1].map(|at| {
                out.compare(Comparison::Eq, NUMBER, given[at], Operand::Const(pair[at].into()))
            });
            let both = out.binary(BinaryOp::And, 1, left, right);
            found = out.binary(BinaryOp::Or, 1, found, both);
        }
        for class in self.classes(tried) {
            let [left, right] = given.map(|number| {
                class.iter().fold(Operand::Const(0), |is_in, &member| {
                    let is_it =
                        out.compare(Comparison::Eq, NUMBER, number, Operand::Const(member.into()));
                    out.binary(BinaryOp::Or, 1, is_in, is_it)
                })
            });
            let both = out.binary(BinaryOp::And, 1, left, right);
            found = out.binary(BinaryOp::Or, 1, found, both);
        }
        out.terminate(Terminator::Return(Some(found)));
        self.program.functions[table].body = Some(out.finish());
    }

    /// The numbers of the stand-ins whose parameters have the same cases. If two of those are one type, a case in which
    /// they are alike stands for it. None does if only `A` was tried with no size, or only `A` is `Copy`.
    fn classes(&self, tried: &[(Ty, Observed)]) -> Vec<Vec<u64>> {
        let mut classes: BTreeMap<_, Vec<u64>> = BTreeMap::new();
        let plain = self.store.std_type("stand_in::Value");
        for (ty, tried) in tried.iter().filter(|it| adt_of(&self.behind(&it.0)) == Some(plain)) {
            let cases = (self.stand_ins.may_own.contains(ty), tried.needs());
            classes.entry(cases).or_default().extend(self.type_numbers.get(ty));
        }
        classes.into_values().filter(|class| class.len() > 1).collect()
    }
}
