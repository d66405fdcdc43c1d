//! Removes instructions whose results nobody reads, and registers and slots that nothing mentions.
//!
//! A load stays because it may fault, and so does an assignment to a user's variable, because it
//! decides what has leaked.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};

use crate::flow::{Liveness, reverse_postorder};
use crate::{Body, Op, Operand, Reg, Register, SlotId, Terminator};

pub(super) fn remove_dead_code(body: &mut Body) {
    let order = reverse_postorder(body);
    let mut changed = true;
    while changed {
        changed = false;
        let liveness = Liveness::of(body, &order);
        for &id in &order {
            let mut live = liveness.before_terminator(&body.blocks[id]);
            let insts = &mut body.blocks[id].insts;
            let before = insts.len();
            insts.reverse();
            insts.retain(|inst| {
                let is_dead = |dest: Reg| {
                    !live.contains(dest.index()) && is_idle(&inst.op, &body.registers[dest])
                };
                let is_kept = !inst.op.dest().is_some_and(is_dead);
                if is_kept {
                    liveness.step_back(&mut live, &inst.op);
                }
                is_kept
            });
            insts.reverse();
            changed |= insts.len() != before;
        }
    }
}

/// Whether setting `dest` is all that `op` does, and cannot matter to leaks.
fn is_idle(op: &Op, dest: &Register) -> bool {
    let is_pure = match op {
        Op::Assign { .. } | Op::Unary { .. } | Op::Compare { .. } => true,
        Op::Input { .. } | Op::Unknown { .. } | Op::List { .. } => true,
        Op::Binary { op, .. } => !op.divides(),
        _ => false,
    };
    is_pure && dest.variable.is_none()
}

pub(super) fn remove_unused_names(body: &mut Body) {
    let (old_registers, old_slots) = (body.registers.clone(), body.slots.clone());
    let (mut registers, mut slots) = (PrimaryMap::new(), PrimaryMap::new());
    let mut new_reg: SecondaryMap<Reg, Option<Reg>> = SecondaryMap::new();
    let mut new_slot: SecondaryMap<SlotId, Option<SlotId>> = SecondaryMap::new();
    rename(
        body,
        |reg| *new_reg[reg].get_or_insert_with(|| registers.push(old_registers[reg].clone())),
        |slot| *new_slot[slot].get_or_insert_with(|| slots.push(old_slots[slot].clone())),
    );
    body.registers = registers;
    body.slots = slots;
}

/// Replaces every mention of a register or a slot.
pub(super) fn rename(
    body: &mut Body,
    mut reg: impl FnMut(Reg) -> Reg,
    mut slot: impl FnMut(SlotId) -> SlotId,
) {
    fn operand(
        operand: &mut Operand,
        reg: &mut impl FnMut(Reg) -> Reg,
        slot: &mut impl FnMut(SlotId) -> SlotId,
    ) {
        match operand {
            Operand::Reg(id) => *id = reg(*id),
            Operand::Slot(id) => *id = slot(*id),
            Operand::Const(_) | Operand::Uninit | Operand::Global(_) | Operand::Function(_) => {}
        }
    }
    for param in &mut body.params {
        *param = reg(*param);
    }
    for block in body.blocks.values_mut() {
        for inst in &mut block.insts {
            inst.op.for_each_operand_mut(|used| operand(used, &mut reg, &mut slot));
            if let Some(dest) = inst.op.dest_mut() {
                *dest = reg(*dest);
            }
            if let Op::Enter(id) | Op::Leave(id) = &mut inst.op {
                *id = slot(*id);
            }
        }
        block.terminator.for_each_operand_mut(|used| operand(used, &mut reg, &mut slot));
        if let Terminator::Call { dest: Some(dest), .. } = &mut block.terminator {
            *dest = reg(*dest);
        }
    }
}
