//! Choices, which runs draw and proofs follow all ways.

use shapecheck_ir::{BlockId, ChoiceKind, FunctionBuilder, Terminator, Text};

/// Ends the open block with a choice between `count` new ones.
pub fn choose(out: &mut FunctionBuilder, kind: ChoiceKind, count: usize) -> Vec<BlockId> {
    let targets: Vec<_> = (0..count).map(|_| out.block()).collect();
    out.terminate(match targets[..] {
        [only] => Terminator::Jump(only),
        _ => Terminator::Choice { kind, targets: targets.clone() },
    });
    targets
}

/// Ends the open block, and gives the one in which runs go on and the one in which proofs do.
pub fn runs_and_proofs(out: &mut FunctionBuilder) -> (BlockId, BlockId) {
    let blocks = choose(out, ChoiceKind::Model, 2);
    (blocks[0], blocks[1])
}

/// A proof that comes here fails. Runs go on.
pub fn give_up_proof(out: &mut FunctionBuilder, reason: impl Into<Text>) {
    let (runs, proofs) = runs_and_proofs(out);
    out.switch_to(proofs);
    out.terminate(Terminator::Unsupported(reason.into()));
    out.switch_to(runs);
}
