//! Makes a function call another before anything else.

use shapecheck_ir::{
    Block, BlockId, Body, ChoiceKind, FunctionBuilder, FunctionId, Operand, Program, Terminator,
};

use super::Lowerer;

/// Starts a function with the parameters of `function`, for [`attach`].
pub fn prologue(
    program: &Program,
    function: FunctionId,
) -> Option<(FunctionBuilder, Vec<Operand>)> {
    let body = program.functions[function].body.as_ref()?;
    let mut out = FunctionBuilder::new(None, body.blocks[body.entry()].span);
    let params =
        body.params.iter().map(|&param| out.param(body.registers[param].size).into()).collect();
    Some((out, params))
}

/// For a function that the lowerer did not write. Gives the prologue.
pub fn attach(
    program: &mut Program,
    function: FunctionId,
    mut prologue: FunctionBuilder,
) -> FunctionId {
    prologue.terminate(Terminator::Return(None));
    let callee = program.declare_function("a prologue");
    program.functions[callee].body = Some(prologue.finish());
    call_first(program, function, callee);
    callee
}

impl Lowerer<'_> {
    /// The prologue stays when the function is lowered again.
    pub fn attach(&mut self, function: FunctionId, prologue: FunctionBuilder) {
        let callee = attach(self.program, function, prologue);
        self.prologues.entry(function).or_default().push(callee);
    }

    pub(super) fn attach_again(&mut self, function: FunctionId) {
        for &callee in self.prologues.get(&function).into_iter().flatten() {
            call_first(self.program, function, callee);
        }
    }
}

/// Lets a proof take `sketch` in the place of `function`. Neither has a parameter or a result.
pub(super) fn branch_first(program: &mut Program, function: FunctionId, sketch: FunctionId) {
    let Some(body) = &mut program.functions[function].body else { return };
    let (entry, exact) = (body.entry(), move_entry(body));
    let mut add = |terminator| body.blocks.push(Block { terminator, ..body.blocks[entry].clone() });
    let next = add(Terminator::Return(None));
    let callee = Operand::Function(sketch);
    let call = add(Terminator::Call { dest: None, callee, args: Vec::new(), next, unwind: None });
    let proofs = add(Terminator::Choice { kind: ChoiceKind::Sketch, targets: vec![exact, call] });
    body.blocks[entry].terminator =
        Terminator::Choice { kind: ChoiceKind::Model, targets: vec![exact, proofs] };
}

/// Empties the first block, and gives the one that has its code.
fn move_entry(body: &mut Body) -> BlockId {
    let entry = body.entry();
    let moved = body.blocks.push(body.blocks[entry].clone());
    let targets = body.blocks.values_mut().flat_map(|block| block.terminator.successors_mut());
    targets.filter(|target| **target == entry).for_each(|target| *target = moved);
    body.blocks[entry].insts.clear();
    moved
}

fn call_first(program: &mut Program, function: FunctionId, callee: FunctionId) {
    let Some(body) = &mut program.functions[function].body else { return };
    let (entry, next) = (body.entry(), move_entry(body));
    let (callee, args) = (Operand::Function(callee), body.params.iter().map(|&it| it.into()));
    body.blocks[entry].terminator =
        Terminator::Call { dest: None, callee, args: args.collect(), next, unwind: None };
}
