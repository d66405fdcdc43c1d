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

/// A proof that comes here fails. Runs go on.
pub fn give_up_proof(out: &mut FunctionBuilder, reason: impl Into<Text>) {
    let (runs, proofs) = out.runs_and_proofs();
    out.switch_to(proofs);
    out.terminate(Terminator::Unsupported(reason.into()));
    out.switch_to(runs);
}
