//! Finds the preconditions that a function states before it has had any effect.

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::flow::{loop_heads, reverse_postorder};
use shapecheck_ir::{BlockId, Body, Op, Operand, Program, Reg, SpanId, Terminator, Text};

/// How the subject of a contract starts if callers must establish it.
const PREFIXES: [&str; 2] = ["the precondition", "the invariant"];

#[derive(Default)]
pub struct Preconditions {
    /// The blocks that end by choosing between a precondition and the way round it.
    pub gates: FxHashSet<BlockId>,
    /// The blocks from which a run may yet come to one of those, and those of their conditions.
    pub region: FxHashSet<BlockId>,
    /// The registers that matter to what the region decides.
    pub relevant: FxHashSet<Reg>,
    /// Whether another comes after an effect, so that it is checked and not assumed.
    pub has_late_ones: bool,
}

/// A contract and the blocks of its condition.
struct Clause {
    subject: Text,
    span: SpanId,
    blocks: Vec<BlockId>,
}

impl Preconditions {
    pub fn of(program: &Program, body: &Body) -> Preconditions {
        let order = reverse_postorder(body);
        let heads = loop_heads(body, &order);
        let clauses: FxHashMap<_, _> =
            order.iter().filter_map(|&id| Some((id, clause_after(body, id)?))).collect();
        let is_precondition = |clause: &Clause| {
            PREFIXES.iter().any(|prefix| clause.subject.starts_with(prefix))
                && program.spans[clause.span].inlined_at.is_none()
        };

        // A block is early if no way to it has an effect.
        let mut found = Preconditions::default();
        let mut early = FxHashMap::from_iter([(body.entry(), true)]);
        let mut seen = Vec::new();
        for &id in &order {
            let Some(&is_early) = early.get(&id) else { continue };
            let block = &body.blocks[id];
            let is_early = is_early
                && !heads[id]
                && block.insts.iter().all(|inst| is_pure(&inst.op))
                && (clauses.contains_key(&id)
                    || matches!(block.terminator, Terminator::Jump(_) | Terminator::Switch { .. }));
            // An invariant comes again as a postcondition.
            if let Some(clause) = clauses.get(&id).filter(|clause| is_precondition(clause))
                && !seen.contains(&(&clause.subject, clause.span))
            {
                seen.push((&clause.subject, clause.span));
                found.gates.extend(is_early.then_some(id));
                found.has_late_ones |= !is_early;
            }
            let skipped = usize::from(clauses.contains_key(&id));
            for next in block.terminator.successors().into_iter().skip(skipped) {
                *early.entry(next).or_insert(true) &= is_early;
            }
        }
        for &id in order.iter().rev() {
            let mut successors = body.blocks[id].terminator.successors().into_iter();
            if found.gates.contains(&id) {
                found.region.extend(clauses[&id].blocks.iter().chain([&id]));
            } else if successors.any(|next| found.region.contains(&next)) {
                found.region.insert(id);
            }
        }
        found.find_relevant(body);
        found
    }

    fn find_relevant(&mut self, body: &Body) {
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, self.relevant.len()) != self.relevant.len() {
            for block in self.region.iter().map(|&id| &body.blocks[id]) {
                let mut read = Vec::new();
                block.terminator.for_each_operand(|operand| read.push(*operand));
                for op in block.insts.iter().map(|inst| &inst.op) {
                    let is_end = matches!(op, Op::EndContract { .. });
                    if is_end || op.dest().is_some_and(|dest| self.relevant.contains(&dest)) {
                        op.for_each_operand(|operand| read.push(*operand));
                    }
                    if is_end {
                        break;
                    }
                }
                for operand in read {
                    if let Operand::Reg(reg) = operand {
                        self.relevant.insert(reg);
                    }
                }
            }
        }
    }

    pub fn is_stated(&self) -> bool {
        !self.gates.is_empty()
    }

    /// The body, for a caller that has established these.
    pub fn taken_out_of(&self, body: &Body) -> Body {
        let mut body = body.clone();
        for &gate in &self.gates {
            let terminator = &mut body.blocks[gate].terminator;
            *terminator = Terminator::Jump(terminator.successors()[1]);
        }
        body
    }
}

/// The way round the contract that the end of `block` may lead into.
pub fn bypass(body: &Body, block: BlockId) -> Option<BlockId> {
    let Terminator::Choice { targets, .. } = &body.blocks[block].terminator else { return None };
    let &[contract, after] = &targets[..] else { return None };
    (body.blocks[contract].insts.first()?.op == Op::BeginContract).then_some(after)
}

fn clause_after(body: &Body, gate: BlockId) -> Option<Clause> {
    bypass(body, gate)?;
    let mut blocks = vec![body.blocks[gate].terminator.successors()[0]];
    let (mut next, mut end) = (0, None);
    while let Some(block) = blocks.get(next).map(|&id| &body.blocks[id]) {
        next += 1;
        let own = block.insts.iter().find_map(|inst| match &inst.op {
            Op::EndContract { subject, .. } => Some((subject.clone(), inst.span)),
            _ => None,
        });
        for successor in block.terminator.successors().into_iter().filter(|_| own.is_none()) {
            blocks.extend((!blocks.contains(&successor)).then_some(successor));
        }
        end = end.or(own);
    }
    end.map(|(subject, span)| Clause { subject, span, blocks })
}

/// Whether it leaves all that a caller could have made as it is.
fn is_pure(op: &Op) -> bool {
    match op {
        Op::Store { to, .. } | Op::Copy { to, .. } | Op::Fill { to, .. } => {
            matches!(to.base, Operand::Slot(_))
        }
        Op::Assign { .. }
        | Op::Unary { .. }
        | Op::Binary { .. }
        | Op::Compare { .. }
        | Op::Load { .. }
        | Op::Touch { .. }
        | Op::AssertAligned { .. }
        | Op::AssertWithin { .. }
        | Op::AssertInit { .. }
        | Op::Enter(_)
        | Op::Leave(_) => true,
        _ => false,
    }
}
