//! Turns each slot whose address goes nowhere into registers, one for each scalar of its type.

use cranelift_entity::SecondaryMap;

use crate::arithmetic::truncate;
use crate::{Address, Body, Inst, Op, Operand, Program, Reg, Register, SlotId, TypeId, TypeKind};

const MOST_PIECES: usize = 48;

/// An offset and a size.
type Piece = (u64, u8);
/// The pieces, in order, of each slot that can still be promoted.
type Candidates = SecondaryMap<SlotId, Option<Vec<Piece>>>;

/// Returns whether any slot was promoted.
pub(super) fn promote_slots(program: &Program, body: &mut Body) -> bool {
    let candidates = find_candidates(program, body);
    let mut promoted: SecondaryMap<SlotId, Option<Vec<(Piece, Reg)>>> = SecondaryMap::new();
    for (slot, pieces) in candidates.iter() {
        let variable = body.slots[slot].variable.clone();
        let register = |&(offset, size): &Piece| {
            // Only a pointer keeps a block from leaking.
            let variable = variable.clone().filter(|_| size == program.target.pointer_size);
            ((offset, size), body.registers.push(Register { size, variable }))
        };
        promoted[slot] = pieces.as_ref().map(|pieces| pieces.iter().map(register).collect());
    }
    if promoted.values().all(Option::is_none) {
        return false;
    }
    for id in body.blocks.keys() {
        let mut insts = Vec::new();
        for Inst { op, span } in std::mem::take(&mut body.blocks[id].insts) {
            rewrite(op, &promoted, body, &mut |op| insts.push(Inst { op, span }));
        }
        body.blocks[id].insts = insts;
    }
    true
}

fn find_candidates(program: &Program, body: &Body) -> Candidates {
    let ops = || body.blocks.values().flat_map(|block| &block.insts).map(|inst| &inst.op);
    let mut candidates = Candidates::new();
    for op in ops() {
        if let Op::Enter(slot) | Op::Leave(slot) = *op {
            candidates[slot] = pieces_of(program, body.slots[slot].ty);
        }
    }
    // Padding that was set on purpose may be read on purpose, as may what `memcpy` put in a variable.
    for op in ops() {
        let slot = match *op {
            Op::Fill { ref to, byte, .. } if byte != Operand::Uninit => to.base,
            Op::Copy { ref to, ref from, .. } if !matches!(from.base, Operand::Slot(_)) => to.base,
            _ => continue,
        };
        if let Operand::Slot(slot) = slot
            && (matches!(op, Op::Fill { .. }) || body.slots[slot].variable.is_some())
            && let Some(pieces) = &mut candidates[slot]
        {
            cover_padding(pieces, program.types[body.slots[slot].ty].size);
        }
    }
    for block in body.blocks.values() {
        block.terminator.for_each_operand(|operand| reject(&mut candidates, operand));
    }
    for op in ops() {
        check_use(program, body, op, &mut candidates);
    }
    // Two promoted slots are copied piece by piece, so their pieces must line up.
    for op in ops() {
        if let Op::Copy { to, from, length: Operand::Const(length) } = op
            && let Some(written) = pieces_within(&candidates, to, *length as u64)
            && let Some(read) = pieces_within(&candidates, from, *length as u64)
        {
            let clashes = |a: &Piece| read.iter().any(|b| a != b && overlap(*a, *b));
            if written.iter().any(clashes) {
                reject(&mut candidates, &to.base);
            }
        }
    }
    candidates
}

fn reject(candidates: &mut Candidates, operand: &Operand) {
    if let Operand::Slot(slot) = operand {
        candidates[*slot] = None;
    }
}

fn check_use(program: &Program, body: &Body, op: &Op, candidates: &mut Candidates) {
    // Rejects the slot at `address` unless the access is in bounds and its pieces pass `fits`.
    let mut check =
        |address: &Address, length: Operand, fits: &dyn Fn(&[Piece], u64, u64) -> bool| {
            let Operand::Slot(slot) = address.base else { return };
            let size = program.types[body.slots[slot].ty].size;
            let is_fine = match (&candidates[slot], u64::try_from(address.offset), length) {
                (Some(pieces), Ok(start), Operand::Const(length)) => {
                    length <= size.saturating_sub(start).into()
                        && fits(pieces, start, start + length as u64)
                }
                _ => false,
            };
            if !is_fine {
                candidates[slot] = None;
            }
        };
    let one_piece = |pieces: &[Piece], start, end| pieces.contains(&(start, (end - start) as u8));
    let whole_pieces = |pieces: &[Piece], start: u64, end: u64| {
        let splits = |at| pieces.iter().any(|&(o, size)| o < at && at < o + u64::from(size));
        !splits(start) && !splits(end)
    };
    match op {
        Op::Load { dest, from } => {
            check(from, Operand::Const(body.registers[*dest].size.into()), &one_piece);
        }
        Op::Store { to, size, value } => {
            check(to, Operand::Const((*size).into()), &one_piece);
            reject(candidates, value);
        }
        Op::Copy { to, from, length } => {
            check(to, *length, &whole_pieces);
            check(from, *length, &whole_pieces);
            reject(candidates, length);
        }
        Op::Fill { to, byte: Operand::Const(_) | Operand::Uninit, length } => {
            check(to, *length, &whole_pieces);
            reject(candidates, length);
        }
        Op::Touch { at, length } => {
            check(at, *length, &|_, _, _| true);
            reject(candidates, length);
        }
        _ => op.for_each_operand(|operand| reject(candidates, operand)),
    }
}

fn pieces_of(program: &Program, ty: TypeId) -> Option<Vec<Piece>> {
    fn collect(program: &Program, ty: TypeId, offset: u64, pieces: &mut Vec<Piece>) -> Option<()> {
        let ty = &program.types[ty];
        match &ty.kind {
            _ if ty.size == 0 => {}
            TypeKind::Scalar | TypeKind::Pointer if ty.size <= 16 && ty.size.is_power_of_two() => {
                if !pieces.contains(&(offset, ty.size as u8)) {
                    pieces.push((offset, ty.size as u8));
                }
            }
            TypeKind::Record(fields) => {
                for field in fields {
                    collect(program, field.ty, offset + field.offset, pieces)?;
                }
            }
            TypeKind::Array { element, count } if *count <= MOST_PIECES as u64 => {
                for index in 0..*count {
                    let at = offset + index * program.types[*element].size;
                    collect(program, *element, at, pieces)?;
                }
            }
            _ => return None,
        }
        (pieces.len() <= MOST_PIECES).then_some(())
    }
    let mut pieces = Vec::new();
    collect(program, ty, 0, &mut pieces)?;
    pieces.sort_unstable();
    pieces.windows(2).all(|pair| !overlap(pair[0], pair[1])).then_some(pieces)
}

fn cover_padding(pieces: &mut Vec<Piece>, size: u64) {
    let mut at = 0;
    for (start, length) in pieces.clone().into_iter().chain([(size, 0)]) {
        while at < start {
            let length = 1 << (start - at).min(8).ilog2();
            pieces.push((at, length));
            at += u64::from(length);
        }
        at += u64::from(length);
    }
    pieces.sort_unstable();
}

fn overlap(a: Piece, b: Piece) -> bool {
    a.0 < b.0 + u64::from(b.1) && b.0 < a.0 + u64::from(a.1)
}

/// The pieces in `length` bytes at `address`, with offsets from there.
fn pieces_within(candidates: &Candidates, address: &Address, length: u64) -> Option<Vec<Piece>> {
    let Operand::Slot(slot) = address.base else { return None };
    let pieces = candidates[slot].as_ref()?;
    Some(pieces.iter().filter_map(|&piece| relative(piece, address, length)).collect())
}

fn relative((offset, size): Piece, address: &Address, length: u64) -> Option<Piece> {
    offset.checked_sub(address.offset as u64).filter(|&at| at < length).map(|at| (at, size))
}

fn rewrite(
    op: Op,
    promoted: &SecondaryMap<SlotId, Option<Vec<(Piece, Reg)>>>,
    body: &mut Body,
    emit: &mut impl FnMut(Op),
) {
    let within = |address: &Address, length: u128| -> Option<Vec<(Piece, Reg)>> {
        let Operand::Slot(slot) = address.base else { return None };
        let pieces = promoted[slot].as_ref()?.iter();
        let moved = |&(piece, reg)| Some((relative(piece, address, length as u64)?, reg));
        Some(pieces.filter_map(moved).collect())
    };
    let assign = |dest: Reg, value: Operand| Op::Assign { dest, value };
    match op {
        Op::Enter(slot) | Op::Leave(slot) if let Some(pieces) = &promoted[slot] => {
            pieces.iter().for_each(|&(_, reg)| emit(assign(reg, Operand::Uninit)));
        }
        Op::Load { dest, ref from } if let Some(pieces) = within(from, 1) => {
            emit(assign(dest, pieces[0].1.into()));
        }
        Op::Store { ref to, value, .. } if let Some(pieces) = within(to, 1) => {
            emit(assign(pieces[0].1, value));
        }
        Op::Touch { ref at, .. } if within(at, 0).is_some() => {}
        Op::Fill { ref to, byte, length: Operand::Const(length) }
            if let Some(pieces) = within(to, length) =>
        {
            let value = match byte {
                Operand::Const(byte) => Operand::Const(truncate(byte, 1) * (u128::MAX / 0xff)),
                uninit => uninit,
            };
            pieces.iter().for_each(|&(_, reg)| emit(assign(reg, value)));
        }
        Op::Copy { ref to, ref from, length: Operand::Const(length) } => {
            // Memory must be there for the padding too.
            let mut touch = |at: &Address, pieces: &[(Piece, Reg)]| {
                let end = pieces.last().map(|&((offset, size), _)| offset + u64::from(size));
                if end != Some(length as u64) || pieces[0].0.0 != 0 {
                    emit(Op::Touch { at: at.clone(), length: Operand::Const(length) });
                }
            };
            match (within(to, length), within(from, length)) {
                (None, None) => emit(op),
                (Some(written), None) => {
                    touch(from, &written);
                    for ((offset, _), dest) in written {
                        emit(Op::Load { dest, from: from.plus(offset) });
                    }
                }
                (None, Some(read)) => {
                    // The padding that is copied is not initialised.
                    if read.iter().map(|&((_, size), _)| u128::from(size)).sum::<u128>() < length {
                        let length = Operand::Const(length);
                        emit(Op::Fill { to: to.clone(), byte: Operand::Uninit, length });
                    }
                    for ((offset, size), reg) in read {
                        emit(Op::Store { to: to.plus(offset), size, value: reg.into() });
                    }
                }
                (Some(written), Some(read)) => {
                    let mut moves = Vec::new();
                    for (piece, dest) in written {
                        let source = read.iter().find(|read| read.0 == piece);
                        let mut value = source.map_or(Operand::Uninit, |read| read.1.into());
                        if to.base == from.base {
                            let saved = Register { size: piece.1, variable: None };
                            let saved = body.registers.push(saved);
                            emit(assign(saved, std::mem::replace(&mut value, saved.into())));
                        }
                        moves.push(assign(dest, value));
                    }
                    moves.into_iter().for_each(emit);
                }
            }
        }
        other => emit(other),
    }
}
