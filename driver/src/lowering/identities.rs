//! Type parameters that code compares with particular types, as in `TypeId::of::<T>() == TypeId::of::<u8>()`.
//!
//! A stand-in is none of those types, so each is a case of its own. Guarantees that a proof takes a stand-in to
//! differ from a type only if that case was tried.

use shapecheck_ir::{BinaryOp, Comparison, FunctionBuilder, FunctionId, Operand, Terminator};

use super::body::BodyLowering;
use super::{Emitter, Lowerer};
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
    /// `tried` has each stand-in with the index of a type that was tried in its place.
    pub(super) fn define_identities(&mut self, tried: &[(Ty, usize)]) {
        let Some(table) = self.identities.table else { return };
        let mut pairs = Vec::new();
        for (stand_in, index) in tried {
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
        out.terminate(Terminator::Return(Some(found)));
        self.program.functions[table].body = Some(out.finish());
    }
}
