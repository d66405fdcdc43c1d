//! Finds the code of contracts, and what it calls.

use rustc_hash::{FxHashMap, FxHashSet};

use super::InvalidChecker;
use super::compile::compile;
use crate::references::References;
use crate::{
    Allocator, Block, BlockId, Body, ChoiceKind, Code, Function, FunctionBuilder, FunctionId, Inst,
    Op, Operand, Program, Role, SpanId, Terminator, UnaryOp,
};

/// Makes contracts call copies of their callees, which may then be changed without harm to other
/// callers. A contract is no part of a real build, so a panic in it cannot unwind.
pub(crate) fn copy_callees_of_contracts(program: &mut Program) {
    let mut copies = Copies::default();
    for id in reached_functions(program) {
        let Some(body) = &program.functions[id].body else { continue };
        for block in Region::of_contracts(body).terminators {
            copies.redirect(program, id, block);
        }
        program.functions[id].body.iter_mut().for_each(add_bypasses);
    }
    while let Some(copy) = copies.pending.pop() {
        for block in program.functions[copy]
            .body
            .iter()
            .flat_map(|body| body.blocks.keys())
            .collect::<Vec<_>>()
        {
            copies.redirect(program, copy, block);
        }
    }
}

/// Lets a run skip each contract, as every real one does. A checker that never returns then hides
/// nothing that comes after it.
pub fn add_bypasses(body: &mut Body) {
    let is_begin = |inst: &Inst| inst.op == Op::BeginContract;
    // From the back of each block, so that the earlier places stay valid.
    let mut pending: Vec<_> = body.blocks.keys().collect();
    while let Some(id) = pending.pop() {
        while let Some(at) = body.blocks[id].insts.iter().rposition(is_begin) {
            let contract = split(body, id, at);
            if let Some(&(end, at)) = Region::from(body, vec![(contract, 0)]).ends.first() {
                let after = split(body, end, at + 1);
                pending.push(after);
                body.blocks[id].terminator = Terminator::Choice {
                    kind: ChoiceKind::Failure,
                    targets: vec![contract, after],
                };
            }
        }
    }
}

/// Moves the instructions from `at` on, and the terminator, to a new block.
fn split(body: &mut Body, id: BlockId, at: usize) -> BlockId {
    let next = body.blocks.next_key();
    let block = &mut body.blocks[id];
    let terminator = std::mem::replace(&mut block.terminator, Terminator::Jump(next));
    let rest = Block { insts: block.insts.split_off(at), terminator, span: block.span };
    body.blocks.push(rest)
}

#[derive(Default)]
struct Copies {
    made: FxHashMap<FunctionId, FunctionId>,
    pending: Vec<FunctionId>,
}

impl Copies {
    fn redirect(&mut self, program: &mut Program, function: FunctionId, block: BlockId) {
        let is_checker = program.functions[function].role == Role::Checker;
        let Some(mut code) =
            program.functions[function].body.as_ref().map(|body| body.blocks[block].clone())
        else {
            return;
        };
        match &mut code.terminator {
            Terminator::Call { callee: Operand::Function(callee), unwind, .. } => {
                (*callee, *unwind) = (self.copy_of(program, *callee), None);
            }
            Terminator::Unwind | Terminator::Halt if is_checker => {
                let (condition, message) =
                    (Operand::Const(0), "a contract panics or ends the program".into());
                code.insts.push(Inst {
                    op: Op::Assert { condition, code: Code::BrokenInvariant, message },
                    span: code.span,
                });
                code.terminator = Terminator::Halt;
            }
            _ => return,
        }
        if let Some(own) = &mut program.functions[function].body {
            own.blocks[block] = code;
        }
    }

    fn copy_of(&mut self, program: &mut Program, original: FunctionId) -> FunctionId {
        if program.functions[original].role == Role::Checker {
            return original;
        }
        *self.made.entry(original).or_insert_with(|| {
            let copy = Function {
                symbol: None,
                role: Role::Checker,
                ..program.functions[original].clone()
            };
            self.pending.push(program.functions.push(copy));
            self.pending[self.pending.len() - 1]
        })
    }
}

/// Turns the checkers that are left after inlining into definitions. A function that only reads but
/// is no predicate, such as one that counts, stays ordinary code.
pub fn compile_checkers(program: &mut Program) -> Vec<InvalidChecker> {
    let mut invalid = Vec::new();
    let mut called = Vec::new();
    for id in reached_functions(program) {
        let Function { body: Some(body), role, .. } = &program.functions[id] else { continue };
        let region =
            if *role == Role::Checker { Region::whole(body) } else { Region::of_contracts(body) };
        let write = region.insts.iter().find(|inst| writes(&inst.op));
        invalid
            .extend(write.map(|inst| invalid_checker(program, inst.span, "it writes to memory")));
        for block in region.terminators.into_iter().filter(|_| *role != Role::Checker) {
            if let Terminator::Call { callee: Operand::Function(callee), .. } =
                body.blocks[block].terminator
                && !called.contains(&callee)
            {
                called.push(callee);
            }
        }
    }
    if invalid.is_empty() {
        let results: Vec<_> =
            called.into_iter().map(|checker| (checker, compile(program, checker))).collect();
        for (checker, result) in results {
            match result {
                Ok(definitions) if definitions.is_empty() => {}
                Ok(definitions) => {
                    program.functions[checker].body = forwarder(program, checker, &definitions)
                }
                Err(span) => {
                    invalid.push(invalid_checker(program, span, "it visits this cell twice"))
                }
            }
        }
    }
    invalid.sort_by_key(|checker| checker.span);
    invalid.dedup();
    invalid
}

/// A body that hands the arguments of `checker` to each of its definitions, until one fails.
fn forwarder(program: &Program, checker: FunctionId, definitions: &[FunctionId]) -> Option<Body> {
    let old = program.functions[checker].body.as_ref()?;
    let mut builder = FunctionBuilder::new(old.result, old.blocks[old.entry()].span);
    let args: Vec<Operand> =
        old.params.iter().map(|&param| builder.param(old.registers[param].size).into()).collect();
    let holds = builder.register(1);
    let (last, earlier) = definitions.split_last()?;
    for &definition in earlier {
        builder.call(Some(holds), Operand::Function(definition), args.clone(), None);
        let (next, failed) = (builder.block(), builder.block());
        builder.branch(holds.into(), 1, next, failed);
        builder.switch_to(failed);
        builder.terminate(Terminator::Return(Some(Operand::Const(0))));
        builder.switch_to(next);
    }
    builder.call(Some(holds), Operand::Function(*last), args, None);
    let result = builder.unary(UnaryOp::ZeroExtend, holds.into(), 1, old.result?);
    builder.terminate(Terminator::Return(Some(result)));
    Some(builder.finish())
}

fn invalid_checker(program: &Program, span: SpanId, reason: &str) -> InvalidChecker {
    let span = program.as_written(program.user_span(span).unwrap_or(span));
    let name =
        program.spans[span].function.map(|function| &program.source_functions[function].name);
    let subject = name.map_or("this code".to_owned(), |name| format!("`{name}`"));
    InvalidChecker { message: format!("{subject} cannot be a checker: {reason}"), span }
}

fn writes(op: &Op) -> bool {
    match op {
        Op::Store { to, .. } | Op::Copy { to, .. } | Op::Fill { to, .. } => {
            !matches!(to.base, Operand::Slot(_))
        }
        Op::Alloc { allocator, .. } | Op::Free { allocator, .. } => *allocator != Allocator::Stack,
        _ => false,
    }
}

fn reached_functions(program: &Program) -> Vec<FunctionId> {
    References::from_roots(program).items().filter_map(|item| item.function()).collect()
}

/// Some instructions of a body, and the blocks whose terminators lie among them.
#[derive(Default)]
struct Region<'a> {
    insts: Vec<&'a Inst>,
    terminators: Vec<BlockId>,
    /// The block and the index of each instruction that ends a contract.
    ends: Vec<(BlockId, usize)>,
}

impl<'a> Region<'a> {
    fn whole(body: &'a Body) -> Region<'a> {
        let insts = body.blocks.values().flat_map(|block| &block.insts).collect();
        Region { insts, terminators: body.blocks.keys().collect(), ends: Vec::new() }
    }

    fn of_contracts(body: &'a Body) -> Region<'a> {
        let mut pending = Vec::new();
        for (id, block) in &body.blocks {
            let begins =
                block.insts.iter().enumerate().filter(|inst| inst.1.op == Op::BeginContract);
            pending.extend(begins.map(|(index, _)| (id, index)));
        }
        Region::from(body, pending)
    }

    fn from(body: &'a Body, mut pending: Vec<(BlockId, usize)>) -> Region<'a> {
        let (mut region, mut seen) = (Region::default(), FxHashSet::default());
        while let Some((id, first)) = pending.pop() {
            let block = &body.blocks[id];
            let end = block.insts[first..]
                .iter()
                .position(|inst| matches!(inst.op, Op::EndContract { .. }));
            region
                .insts
                .extend(&block.insts[first..end.map_or(block.insts.len(), |end| first + end)]);
            region.ends.extend(end.map(|end| (id, first + end)));
            if end.is_none() {
                region.terminators.push(id);
                let mut successors = block.terminator.successors();
                if let Terminator::Call { .. } = block.terminator {
                    successors.truncate(1);
                }
                pending.extend(
                    successors.into_iter().filter(|&next| seen.insert(next)).map(|next| (next, 0)),
                );
            }
        }
        region
    }
}
