//! Uses the parts of a result that are not handles. A reference is kept while the other handles are
//! used and dropped.

use shapecheck_ir::{ChoiceKind, FunctionBuilder, Op};

use super::pool::Pool;
use super::step::Step;
use crate::client::results::{Origin, Value};
use crate::client::roots::choose;
use crate::client::{Access, Client};
use crate::lowering::{Lowered, Place};
use crate::model::{Ty, TyKind};
use crate::survey::{Tie, adt_of, leaves};

/// The story's name for the handle that is borrowed.
pub const HELD: &str = "held";
/// And for the reference that borrows it.
const KEPT: &str = "kept";

/// A handle in the client's pool is borrowed, so it cannot be taken out.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Loan {
    pub handle: Ty,
    pub is_mutable: bool,
    /// What the client has a `&mut` to, if storing another value there frees memory.
    pub written: Option<Ty>,
}

impl Client<'_, '_> {
    pub(super) fn use_lent(
        &mut self,
        out: &mut FunctionBuilder,
        step: &Step,
        result: &Place,
        name: &str,
        lends_argument: bool,
    ) -> Lowered<()> {
        let (call, family) = (step.call, step.pools[0].family);
        let ties: Vec<Tie> = (step.handles.iter())
            .map(|handle| self.lifetimes(call, |lifetimes| lifetimes.tie(handle.position)))
            .filter(|&tie| tie != Tie::Free)
            .collect();
        let mut others = leaves(self.store, &result.ty);
        others.retain(|ty| !family.has(ty) && !self.is_plain(ty));
        let is_tangled = others.len() > 1
            && others.iter().any(|ty| ty.any(&mut |part| self.survey.is_abstract(part)));
        if is_tangled || !matches!(ties[..], [] | [Tie::Borrow]) {
            self.leave_out(
                out,
                call.entry,
                "how the parts of its result are related is not modelled",
            );
        }
        let origin = Origin {
            tie: ties.first().copied().unwrap_or(Tie::Free),
            lends_argument,
            neighbours: step.pools.iter().map(|pool| pool.place.clone()).collect(),
            ..Origin::of(Some(call))
        };
        if ties.is_empty() && !step.handles.is_empty() && self.may_dangle(&result.ty, Tie::Free) {
            self.leave_out(
                out,
                call.entry,
                "its result may outlive the handle, which is not modelled",
            );
            if step.loan.is_none() {
                self.perhaps_drain(out, &step.pools[0])?;
            }
        }
        self.for_each_leaf(out, result, name, &mut |client, out, leaf, spelling| {
            if family.has(&leaf.ty) {
                return Ok(());
            }
            let mut spelling = spelling;
            if step.lender.is_some() && client.may_dangle(&leaf.ty, origin.tie) {
                spelling = client.keep(out, step, leaf, spelling)?;
            }
            client.use_value(out, leaf, Access::Owned, spelling, &origin)
        })?;
        if let Some(lender) =
            step.handles.iter().find(|handle| Some(handle.position) == step.lender)
            && (step.loan.is_none() || lender.access == Access::Mutable)
        {
            self.narrate(out, step.pools[0].push(&lender.place.ty, &lender.spelling));
        }
        Ok(())
    }

    /// Does what the other handles allow while `value` borrows one. Gives its spelling from then on.
    fn keep<'s>(
        &mut self,
        out: &mut FunctionBuilder,
        step: &Step,
        value: &Place,
        spelling: &'s str,
    ) -> Lowered<&'s str> {
        let (mut owner, mut is_writable) = (None, false);
        match value.ty.kind() {
            TyKind::Ref { pointee, mutable, .. } if self.is_owning_data(pointee) => {
                (owner, is_writable) = (Some(self.lowerer.emitter(out).deref(value)?), *mutable);
            }
            TyKind::Ref { pointee, .. }
                if self.is_plain(pointee) && !self.lowerer.needs_drop(pointee) => {}
            _ => {
                let reason = "the use of other handles while its result is in use is not modelled";
                self.leave_out(out, step.call.entry, reason);
            }
        }
        if step.loan.is_none() {
            self.outlive_other_pools(out, step, value)?;
        }
        // A caller may borrow what the referent owns, and a copy of its bytes stands for that.
        let inside = match owner.as_ref().filter(|_| !is_writable || step.loan.is_some()) {
            Some(owner) => {
                let mut emitter = self.lowerer.emitter(out);
                let copy = emitter.variable(&owner.ty, None)?;
                emitter.assign(&copy, owner)?;
                Some(copy)
            }
            None => None,
        };
        let name = if step.loan.is_some() { "inside" } else { KEPT };
        let borrow = if inside.is_some() { "&**" } else { "" };
        self.narrate(out, format!("let {name} = {borrow}{spelling};"));

        let lender = step.handles.iter().find(|handle| Some(handle.position) == step.lender);
        if let Some(place) = step.written {
            let spelling = format!("*{KEPT}");
            let written = Value { place, access: Access::Mutable, spelling: &spelling, depth: 0 };
            self.overwrite(out, written, &Origin::of(Some(step.call)))?;
        } else if let Some(lender) = lender.filter(|_| step.loan.is_none()) {
            let written = owner.filter(|_| is_writable);
            let loan = Loan {
                handle: lender.place.ty.clone(),
                is_mutable: lender.access == Access::Mutable,
                written: written.as_ref().map(|place| place.ty.clone()),
            };
            self.shuffle(out, &step.pools[0], Some((&loan, written.as_ref().unwrap_or(value))))?;
        }
        let Some(inside) = inside else { return Ok(name) };
        self.narrate(out, format!("dbg!({name});"));
        let mut emitter = self.lowerer.emitter(out);
        emitter.observe(&inside)?;
        emitter.leave(&inside);
        Ok(spelling)
    }

    /// Only the lender's own pool is used while `value` is kept, so it must owe nothing to the others.
    fn outlive_other_pools(
        &mut self,
        out: &mut FunctionBuilder,
        step: &Step,
        value: &Place,
    ) -> Lowered<()> {
        // Separation is asked of whole blocks, and the rest of the result may be handles.
        let mut emitter = self.lowerer.emitter(out);
        let alone = emitter.variable(&value.ty, None)?;
        emitter.assign(&alone, value)?;
        let left = emitter.address(&alone)?;
        for pool in &step.pools[1..] {
            let (occupied, next) = (out.block(), out.block());
            self.require_empty(out, pool, occupied)?;
            out.jump(next);
            out.switch_to(occupied);
            let right = self.lowerer.emitter(out).address(&pool.place)?;
            let reason = "its result may refer to the memory of a handle that it does not borrow";
            out.emit(Op::RequireSeparate { left, right, reason: reason.into() });
            self.perhaps_drain(out, pool)?;
            out.jump(next);
            out.switch_to(next);
        }
        self.lowerer.emitter(out).leave(&alone);
        Ok(())
    }

    fn perhaps_drain(&mut self, out: &mut FunctionBuilder, pool: &Pool) -> Lowered<()> {
        let blocks = choose(out, ChoiceKind::Even, 2);
        out.switch_to(blocks[1]);
        self.drain(out, pool)?;
        self.narrate(out, pool.declaration());
        out.jump(blocks[0]);
        out.switch_to(blocks[0]);
        Ok(())
    }

    /// Whether the type owns memory, and none of it can change behind a shared reference.
    fn is_owning_data(&mut self, ty: &Ty) -> bool {
        let owners =
            ["option::Option", "boxed::Box", "vec::Vec", "string::String", "alloc::Global"]
                .map(|path| Some(self.store.std_type(path)));
        let is_other = ty.any(&mut |part| match part.kind() {
            TyKind::Bool | TyKind::Char | TyKind::Int(_) | TyKind::Float(_) | TyKind::Const(_) => {
                false
            }
            TyKind::StandIn { .. } | TyKind::Tuple(_) | TyKind::Array(..) => false,
            _ => !owners.contains(&adt_of(part)),
        });
        !is_other && self.lowerer.needs_drop(ty)
    }
}
