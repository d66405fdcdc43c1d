//! Inlines small functions that have no loop. Spans remember the calls that they went through.

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::dead::rename;
use crate::flow::{Liveness, loop_heads, reverse_postorder};
use crate::{
    Allocator, BlockId, Body, Function, FunctionId, Inst, Op, Operand, Program, Reg, Role, SlotId,
    Span, SpanId, Terminator,
};

const LARGEST_CALLEE: usize = 150;
const LARGEST_CALLER: usize = 5000;

pub(super) fn is_worth_inlining(program: &Program, function: &Function) -> bool {
    let Some(body) = &function.body else { return false };
    let order = reverse_postorder(body);
    let mut insts = body.blocks.values().flat_map(|block| &block.insts);
    // Each disjunct of an invariant would be a case of the caller's.
    let has_boundary = body.blocks.values().any(|block| match block.terminator {
        Terminator::Call { callee: Operand::Function(callee), .. } => {
            matches!(program.functions[callee].role, Role::Produce { .. } | Role::Consume(_))
        }
        _ => false,
    });
    !has_boundary
        && (function.role == Role::Checker
            || function.role == Role::Ordinary && size(body) <= LARGEST_CALLEE)
        && !loop_heads(body, &order).values().any(|&is_head| is_head)
        && !insts.any(|inst| matches!(inst.op, Op::Alloc { allocator: Allocator::Stack, .. }))
}

fn size(body: &Body) -> usize {
    body.blocks.values().map(|block| block.insts.len() + 1).sum()
}

/// Returns whether anything was inlined.
pub(super) fn inline_calls(
    program: &mut Program,
    body: &mut Body,
    inlinable: &FxHashSet<FunctionId>,
) -> bool {
    let blocks = body.blocks.len();
    let mut total = size(body);
    for site in (0..blocks).map(BlockId::new) {
        if let Terminator::Call { dest, callee: Operand::Function(callee), args, .. } =
            &body.blocks[site].terminator
            && inlinable.contains(callee)
            && (total < LARGEST_CALLER || program.functions[*callee].role == Role::Checker)
            && let Ok(callee) = program.callable_body(*callee, Some(body), args, *dest)
        {
            total += size(callee);
            let callee = callee.clone();
            inline(program, body, site, callee);
        }
    }
    body.blocks.len() != blocks
}

fn inline(program: &mut Program, body: &mut Body, site: BlockId, mut callee: Body) {
    let call_span = body.blocks[site].span;
    let entry = BlockId::new(body.blocks.len());
    let call = std::mem::replace(&mut body.blocks[site].terminator, Terminator::Jump(entry));
    let Terminator::Call { dest, args, next, unwind, .. } = call else { return };

    let (first_reg, first_slot) = (body.registers.len(), body.slots.len());
    let moved = |reg: Reg| Reg::new(reg.index() + first_reg);
    let clear = |reg: Reg| Op::Assign { dest: moved(reg), value: Operand::Uninit };
    // A second pass through the inlined code must not see what the first one left.
    let liveness = Liveness::of(&callee, &reverse_postorder(&callee));
    let read_early =
        callee.registers.keys().filter(|&reg| liveness.is_live_in(callee.entry(), reg));
    let mut prologue: Vec<Op> = read_early.map(clear).collect();
    let bind = |(&param, value): (&Reg, Operand)| Op::Assign { dest: moved(param), value };
    prologue.extend(callee.params.iter().zip(args).map(bind));
    let variables = callee.registers.iter().filter(|(_, register)| register.variable.is_some());
    let mut epilogue: Vec<Op> = variables.map(|(reg, _)| clear(reg)).collect();
    epilogue.extend(callee.slots.keys().map(|s| Op::Leave(SlotId::new(s.index() + first_slot))));

    rename(&mut callee, moved, |slot| SlotId::new(slot.index() + first_slot));
    body.registers.extend(callee.registers.values().cloned());
    body.slots.extend(callee.slots.values().cloned());
    body.blocks[site].insts.extend(prologue.into_iter().map(|op| Inst { op, span: call_span }));

    let mut spans = FxHashMap::default();
    let landing_pad = BlockId::new(entry.index() + callee.blocks.len());
    for (_, mut block) in callee.blocks {
        for span in block.insts.iter_mut().map(|inst| &mut inst.span).chain([&mut block.span]) {
            *span = nest(program, *span, call_span, &mut spans);
        }
        for target in block.terminator.successors_mut() {
            *target = BlockId::new(target.index() + entry.index());
        }
        let span = block.span;
        match &mut block.terminator {
            Terminator::Return(value) => {
                let value = value.unwrap_or(Operand::Uninit);
                let result = dest.map(|dest| Op::Assign { dest, value });
                let ops = result.into_iter().chain(epilogue.iter().cloned());
                block.insts.extend(ops.map(|op| Inst { op, span }));
                block.terminator = Terminator::Jump(next);
            }
            Terminator::Unwind => block.terminator = Terminator::Jump(landing_pad),
            Terminator::Call { unwind: inner @ None, .. } if unwind.is_some() => {
                *inner = Some(landing_pad);
            }
            _ => {}
        }
        body.blocks.push(block);
    }
    // Unwinding out of the caller ends everything anyway.
    let cleanup = epilogue.into_iter().filter(|_| unwind.is_some());
    body.blocks.push(crate::Block {
        insts: cleanup.map(|op| Inst { op, span: call_span }).collect(),
        terminator: unwind.map_or(Terminator::Unwind, Terminator::Jump),
        span: call_span,
    });
}

/// `span`, as inlined at `call`.
fn nest(
    program: &mut Program,
    span: SpanId,
    call: SpanId,
    done: &mut FxHashMap<SpanId, SpanId>,
) -> SpanId {
    if let Some(&nested) = done.get(&span) {
        return nested;
    }
    let original = program.spans[span];
    let outer = original.inlined_at.map_or(call, |outer| nest(program, outer, call, done));
    // Nothing is ever reported inside a library, so one library span in a row is enough.
    let nested = if !program.is_user_span(span) && !program.is_user_span(outer) {
        outer
    } else {
        program.add_span(Span { inlined_at: Some(outer), ..original })
    };
    done.insert(span, nested);
    nested
}
