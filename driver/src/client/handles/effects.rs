//! What a call on handles may do, going by its lowered code. That is closer than generic MIR, in
//! which `ManuallyDrop<T>::deref` could be code of the caller's.

use shapecheck_ir::{
    Allocator, BinaryOp, Block, FunctionBuilder, FunctionId, Op, Operand, SourceFunctionId,
    Terminator,
};

use super::step::Step;
use crate::client::calls::Call;
use crate::client::{Access, Client, Subject, Target};

impl Client<'_, '_> {
    pub(super) fn allocates(&mut self, call: &Call) -> bool {
        let reached = self.reached_by(call, &[]);
        self.blocks_of(&reached).flat_map(|block| &block.insts).any(
            |inst| matches!(inst.op, Op::Alloc { allocator, .. } if allocator != Allocator::Stack),
        )
    }

    pub(super) fn adds_bytes(&mut self, call: &Call) -> bool {
        let reached = self.reached_by(call, &[]);
        let bodies =
            reached.iter().filter_map(|&id| self.lowerer.program.functions[id].body.as_ref());
        bodies.into_iter().any(|body| {
            body.blocks.values().flat_map(|block| &block.insts).any(|inst| {
                matches!(inst.op, Op::Binary { op: BinaryOp::Add, dest, .. } if body.registers[dest].size == 1)
            })
        })
    }

    /// Code that is called back could use any handle. The family's assumption covers what a payload
    /// does when a handle is dropped or held exclusively, and all else is a gap.
    pub(super) fn check_handle_callbacks(&mut self, out: &mut FunctionBuilder, step: &Step) {
        let (survey, call) = (self.survey, step.call);
        self.check_callbacks(out, call, None);
        // Such a method is a safe caller itself, whatever it calls back.
        if step.handles.is_empty() || survey.uses_only_entries(survey.entries[call.entry].def) {
            return;
        }
        let destructors: Vec<_> = step.pools[0]
            .family
            .types()
            .filter_map(|ty| self.source(self.destructor(ty)?))
            .collect();
        let reached = self.reached_by(call, &destructors);
        let is_shared = step.handles.iter().any(|handle| handle.access == Access::Shared);
        let is_indirect = |block: &Block| {
            matches!(block.terminator, Terminator::Call { callee: Operand::Reg(_), .. })
        };
        let mut callbacks = self.lowerer.callers_code().into_iter();
        if callbacks
            .any(|(id, does_anything)| (does_anything || is_shared) && reached.contains(&id))
            || self.blocks_of(&reached).any(is_indirect)
        {
            let reason =
                "code that it calls back could use another handle meanwhile, which is not modelled";
            return self.leave_out(out, call.entry, reason);
        }
        let calls_foreign =
            reached.iter().any(|&id| self.lowerer.program.functions[id].body.is_none());
        for handle in step.handles.iter().filter(|_| calls_foreign) {
            let subject = Subject::owned(&handle.place.ty);
            let target = Target { subject, place: handle.place.clone(), lender: None };
            self.check_callbacks(out, call, Some((handle.position, &target)));
        }
    }

    /// The callee and all that it calls, other than through the functions `skipped`.
    fn reached_by(&mut self, call: &Call, skipped: &[SourceFunctionId]) -> Vec<FunctionId> {
        self.lowerer.drain();
        let functions = &self.lowerer.program.functions;
        let (mut reached, mut next) = (vec![call.callee.id], 0);
        while let Some(&function) = reached.get(next) {
            next += 1;
            for block in self.blocks_of(&[function]) {
                if let Terminator::Call { callee: Operand::Function(callee), .. } = block.terminator
                    && !reached.contains(&callee)
                    && functions[callee].source.is_none_or(|source| !skipped.contains(&source))
                {
                    reached.push(callee);
                }
            }
        }
        reached
    }

    fn blocks_of(&self, functions: &[FunctionId]) -> impl Iterator<Item = &Block> {
        let bodies =
            functions.iter().filter_map(|&id| self.lowerer.program.functions[id].body.as_ref());
        bodies.flat_map(|body| body.blocks.values())
    }
}
