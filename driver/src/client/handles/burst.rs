//! Makes so many handles at once that a count of one byte overflows. A proof covers that anyway,
//! but a concrete run would never get there a call at a time.

use shapecheck_ir::{BinaryOp, FunctionBuilder, FunctionId, Op, Operand};

use super::Task;
use super::family::Family;
use super::pool::Pool;
use crate::client::Client;
use crate::client::arguments::Argument;
use crate::client::calls::Call;
use crate::client::routines::Heading;
use crate::client::story::Phrase;
use crate::lowering::Lowered;
use crate::model::TyKind;
use crate::survey::peel;

const HANDLES: u128 = 256;

impl Client<'_, '_> {
    pub(super) fn bursts(&mut self, family: &Family) -> Vec<FunctionId> {
        let mut bursts = Vec::new();
        for call in &family.calls {
            if let [input] = &call.callee.inputs[..]
                && matches!(input.kind(), TyKind::Ref { mutable: false, .. })
                && family.has(peel(input))
                && family.has(&call.callee.output)
                && self.adds_bytes(call)
            {
                let task = Task::Burst(call.callee.id);
                bursts.push(self.task(family, task, Heading::of(call), |client, out, pool, _| {
                    client.burst(out, pool, call)
                }));
            }
        }
        bursts
    }

    fn burst(&mut self, out: &mut FunctionBuilder, pool: &Pool, call: &Call) -> Lowered<()> {
        let (ty, [head, belongs, panicked, end]) =
            (peel(&call.callee.inputs[0]), [(); 4].map(|()| out.block()));
        self.require_handles(out, pool, ty, 1, end)?;
        let handle = self.look_at(out, pool, ty)?;
        let Argument { place, phrase } =
            self.lend(out, &handle, false, Phrase::new(format!("{}[0]", pool.list(ty))))?;
        self.narrate(out, format!("for _ in 0..{HANDLES} {{"));
        let name = self.narrate_call(out, call, &[Argument { place: place.clone(), phrase }], None);
        self.narrate(out, pool.push(&call.callee.output, &name) + " }");
        let left = out.register(2);
        out.emit(Op::Assign { dest: left, value: Operand::Const(HANDLES) });
        out.jump(head);

        out.switch_to(head);
        self.bound_counts(out, pool)?;
        let mut emitter = self.lowerer.emitter(out);
        let result = emitter.variable(&call.callee.output, None)?;
        emitter.call(&call.callee, &[place], &result, Some(panicked))?;
        self.test_kinship(out, pool, &result, belongs)?;
        self.drop_value(out, &result)?;
        out.jump(end);
        out.switch_to(belongs);
        self.add(out, pool, &result)?;
        self.lowerer.emitter(out).leave(&result);
        let rest = out.binary(BinaryOp::Sub, 2, left.into(), Operand::Const(1));
        out.emit(Op::Assign { dest: left, value: rest });
        out.branch(rest, 2, head, end);

        out.switch_to(panicked);
        self.narrate(out, "// One of those calls panics, and the panic is caught.");
        out.jump(end);
        out.switch_to(end);
        Ok(())
    }
}
