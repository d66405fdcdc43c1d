//! The step in which a value goes out of scope after what it borrows, where rustc allows that.

use shapecheck_ir::FunctionBuilder;

use super::context::{ContextId, Kind, Loan, Variable};
use super::scene::{Id, Scene, State};
use super::steps::Heading;
use super::{Writer, give_up_proof};
use crate::api::{DropUse, adt_of};
use crate::lowering::Lowered;

fn may_end(loan: &Loan, uses: &[DropUse]) -> bool {
    loan.slot.is_some_and(|slot| uses[slot] == DropUse::None)
}

impl Writer<'_, '_> {
    /// Whether the destructor of the variable may run after something that it borrows has ended.
    pub(super) fn may_drop_late(&mut self, variable: &Variable) -> bool {
        let Some(adt) = adt_of(&variable.ty) else { return false };
        let uses = self.api.drop_uses(adt);
        let is_kept = |lender: usize| {
            variable.loans.iter().any(|loan| loan.lender == lender && !may_end(loan, &uses))
        };
        self.lowerer.needs_drop(&variable.ty)
            && (self.api.may_call_expired(adt)
                || variable.loans.iter().any(|it| !is_kept(it.lender)))
    }

    pub(super) fn drop_late(&mut self, start: ContextId, variable: &Variable, index: usize) {
        let Some(adt) = adt_of(&variable.ty).filter(|_| self.may_drop_late(variable)) else {
            return;
        };
        let (uses, may_call_expired) = (self.api.drop_uses(adt), self.api.may_call_expired(adt));
        let heading = self.type_heading("end the scope of", &variable.ty);
        let mut destructors = self.api.graph.destructors(&variable.ty).into_iter();
        let def = destructors.find(|&def| self.api.is_checked(def)).unwrap_or(heading.def);
        let heading = Heading { is_ending: true, def, ..heading };
        self.step(Some(start), heading, |writer, out, mut scene, ids| {
            if may_call_expired {
                let name = writer.store.display(&variable.ty);
                let reason = format!(
                    "a `{name}` may be dropped after what its type arguments borrow, and its destructor may use them"
                );
                give_up_proof(out, reason);
            }
            let id = ids[index];
            scene.change_component(id);
            let lenders = scene.lenders(id);
            scene.get_mut(id).variable.loans.retain(|loan| !may_end(loan, &uses));
            while let Some(&lender) = lenders.iter().rfind(|it| scene.free(|_| true).contains(it)) {
                if !writer.end_lender(out, &mut scene, lender)? {
                    break;
                }
            }
            let late = scene.get(id).clone();
            // To name it in a statement would be a use, which its lenders must outlive.
            writer.narrate(out, format!("// `{}` goes out of scope, and is dropped.", late.spelling));
            scene.get_mut(id).state = State::Changed;
            writer.drop_value(out, &late.place)?;
            writer.remove(out, &mut scene, id);
            writer.consume(out, scene)
        });
    }

    /// Returns false if it cannot be ended by itself.
    fn end_lender(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        id: Id,
    ) -> Lowered<bool> {
        match scene.get(id).variable.kind {
            Kind::Stored | Kind::Lender { .. } => self.release(out, scene, id)?,
            Kind::Abstract => self.drop_variable(out, scene, id)?,
            Kind::Item { .. } => self.use_up(out, scene, id)?,
            Kind::Pool => {
                give_up_proof(
                    out,
                    "a destructor may run after the handle that it borrows has ended",
                );
                return Ok(false);
            }
        }
        Ok(true)
    }
}
