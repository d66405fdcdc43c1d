//! Compiles a checker to definitions by executing it symbolically. Each function, and each loop
//! head, becomes one definition; going round a loop is a call.
//!
//! Guarantees that where the definition holds, the checker returns true without a fault.

use rustc_hash::FxHashMap;

use super::overlap::{CallShape, Path, RuleShape, visited_twice};
use super::search::{add_sweep, take_searches};
use crate::arithmetic::truncate;
use crate::flow::{Liveness, loop_heads, reverse_postorder};
use crate::{
    Address, BinaryOp, BlockId, Body, Function, FunctionBuilder, FunctionId, Op, Operand, Program,
    Reg, Role, SpanId, Terminator, UnaryOp,
};

/// A checker with more paths than this stays ordinary code.
const MOST_BLOCKS: usize = 4000;

/// A function and the block at which a definition starts.
type Start = (FunctionId, BlockId);

/// The definitions that together say what `checker` does, or none if it is no predicate; or else
/// the place where it visits a cell twice.
pub(super) fn compile(
    program: &mut Program,
    checker: FunctionId,
) -> Result<Vec<FunctionId>, SpanId> {
    let first = program.functions.len();
    let mut compiler = Compiler { program, first, starts: Vec::new(), blocks: 0 };
    compiler.starts.push((checker, BlockId::from_u32(0)));
    let (mut functions, mut shapes) = (Vec::new(), Vec::new());
    while let Some(&start) = compiler.starts.get(functions.len()) {
        let Some((function, rules)) = compiler.definition(start) else { return Ok(Vec::new()) };
        functions.push(function);
        shapes.push(rules);
    }
    let searches = take_searches(&mut shapes);
    if let Some(span) = visited_twice(&shapes) {
        return Err(span);
    }
    let sweep = add_sweep(&mut functions, first, &shapes, &searches);
    program.functions.extend(functions);
    Ok([FunctionId::from_u32(first as u32)].into_iter().chain(sweep).collect())
}

struct Compiler<'p> {
    program: &'p Program,
    /// The index that the first definition will have among the program's functions.
    first: usize,
    starts: Vec<Start>,
    blocks: usize,
}

/// One definition in the making.
struct Draft<'p> {
    function: FunctionId,
    body: &'p Body,
    out: FunctionBuilder,
    rules: Vec<RuleShape>,
}

/// What is known on one path through a checker.
#[derive(Clone, Default)]
struct Walk {
    registers: FxHashMap<Reg, Operand>,
    cells: Vec<(Address, u8, Operand)>,
    /// Where each value that is a parameter, or read through one, comes from.
    paths: FxHashMap<Operand, Path>,
    /// The latest cell that each value depends on, for saying which link is wrong.
    sources: FxHashMap<Operand, Address>,
    booleans: Vec<Operand>,
    blamed: Option<Address>,
    calls: Vec<(usize, Vec<Operand>, SpanId)>,
    rule: RuleShape,
}

impl Walk {
    fn value(&self, operand: Operand) -> Option<Operand> {
        match operand {
            Operand::Reg(reg) => Some(self.registers.get(&reg).copied().unwrap_or(Operand::Uninit)),
            Operand::Slot(_) => None,
            _ => Some(operand),
        }
    }
}

/// The registers that a definition takes, in order.
fn parameters(body: &Body, block: BlockId) -> Vec<Reg> {
    if block == body.entry() {
        return body.params.clone();
    }
    let liveness = Liveness::of(body, &reverse_postorder(body));
    body.registers.keys().filter(|&reg| liveness.is_live_in(block, reg)).collect()
}

impl<'p> Compiler<'p> {
    fn definition(&mut self, (function, block): Start) -> Option<(Function, Vec<RuleShape>)> {
        let original = &self.program.functions[function];
        let body = original.body.as_ref().filter(|body| body.result.is_some())?;
        let out = FunctionBuilder::new(Some(1), body.blocks[block].span);
        let (mut draft, mut walk) =
            (Draft { function, body, out, rules: Vec::new() }, Walk::default());
        for (index, reg) in parameters(body, block).into_iter().enumerate() {
            let param = draft.out.param(body.registers[reg].size).into();
            walk.registers.insert(reg, param);
            walk.paths.insert(param, Path::of_parameter(index));
        }
        self.block(&mut draft, walk, block)?;
        let name = original
            .source
            .map_or(&original.name, |source| &self.program.source_functions[source].name);
        let body = Some(draft.out.finish());
        Some((
            Function {
                name: name.clone(),
                symbol: None,
                signature: None,
                source: original.source,
                role: Role::Definition,
                body,
            },
            draft.rules,
        ))
    }

    fn edge(&mut self, draft: &mut Draft<'p>, mut walk: Walk, target: BlockId) -> Option<()> {
        if !loop_heads(draft.body, &reverse_postorder(draft.body))[target] {
            return self.block(draft, walk, target);
        }
        let params = parameters(draft.body, target);
        let args = params.into_iter().map(|reg| walk.value(reg.into())).collect::<Option<_>>()?;
        self.require(&mut walk, (draft.function, target), args, draft.out.span);
        self.accept(draft, walk);
        Some(())
    }

    fn block(&mut self, draft: &mut Draft<'p>, mut walk: Walk, id: BlockId) -> Option<()> {
        self.blocks += 1;
        (self.blocks <= MOST_BLOCKS).then_some(())?;
        let block = &draft.body.blocks[id];
        for inst in &block.insts {
            draft.out.span = inst.span;
            instruction(draft, &mut walk, &inst.op)?;
        }
        draft.out.span = block.span;
        match block.terminator {
            Terminator::Jump(target) => self.edge(draft, walk, target),
            Terminator::Switch { value, size, ref cases, default } => {
                let value = walk.value(value)?;
                if let Operand::Const(bits) = value {
                    let case =
                        cases.iter().find(|case| truncate(case.0, size) == truncate(bits, size));
                    return self.edge(draft, walk, case.map_or(default, |case| case.1));
                }
                walk.blamed = walk.sources.get(&value).cloned();
                let targets: Vec<_> =
                    cases.iter().map(|case| (case.0, draft.out.block())).collect();
                let other = draft.out.block();
                draft.out.terminate(Terminator::Switch {
                    value,
                    size,
                    cases: targets.clone(),
                    default: other,
                });
                let branches = targets.iter().zip(cases).map(|(new, old)| (new.1, old.1));
                branches.chain([(other, default)]).try_for_each(|(new, old)| {
                    draft.out.switch_to(new);
                    self.edge(draft, walk.clone(), old)
                })
            }
            Terminator::Call {
                dest: Some(dest),
                callee: Operand::Function(callee),
                ref args,
                next,
                ..
            } => {
                let entry = self
                    .program
                    .callable_body(callee, Some(draft.body), args, Some(dest))
                    .ok()?
                    .entry();
                let args = args.iter().map(|&arg| walk.value(arg)).collect::<Option<_>>()?;
                // In a definition, a call that fails makes the rule fail.
                let mut trial = Draft { out: draft.out.clone(), rules: Vec::new(), ..*draft };
                walk.registers.insert(dest, Operand::Const(0));
                self.edge(&mut trial, walk.clone(), next)?;
                trial.rules.is_empty().then_some(())?;
                walk.registers.insert(dest, Operand::Const(1));
                self.require(&mut walk, (callee, entry), args, block.span);
                self.edge(draft, walk, next)
            }
            Terminator::Return(Some(value)) => {
                match walk.value(value)? {
                    Operand::Const(0) => refute(draft, walk.blamed),
                    Operand::Const(1) => self.accept(draft, walk),
                    value => {
                        walk.booleans.contains(&value).then_some(())?;
                        let (holds, fails) = (draft.out.block(), draft.out.block());
                        draft.out.branch(value, draft.body.result?, holds, fails);
                        draft.out.switch_to(fails);
                        refute(draft, walk.sources.get(&value).cloned());
                        draft.out.switch_to(holds);
                        self.accept(draft, walk);
                    }
                }
                Some(())
            }
            Terminator::Halt | Terminator::Unsupported(_) => {
                draft.out.terminate(block.terminator.clone());
                Some(())
            }
            Terminator::Choice { .. }
            | Terminator::Call { .. }
            | Terminator::Return(None)
            | Terminator::Unwind => None,
        }
    }

    fn require(&mut self, walk: &mut Walk, start: Start, args: Vec<Operand>, span: SpanId) {
        let index = self.starts.iter().position(|&known| known == start).unwrap_or_else(|| {
            self.starts.push(start);
            self.starts.len() - 1
        });
        walk.calls.push((index, args, span));
    }

    /// Ends a path with a rule: its calls come after all its reads and tests.
    fn accept(&self, draft: &mut Draft<'p>, mut walk: Walk) {
        let out = &mut draft.out;
        for (index, args, span) in walk.calls {
            out.span = span;
            let (holds, callee) =
                (out.register(1), FunctionId::from_u32((self.first + index) as u32));
            let (next, failed) = (out.block(), out.block());
            walk.rule.calls.push(CallShape {
                callee: index,
                args: args.iter().map(|arg| walk.paths.get(arg).cloned()).collect(),
                source: args.iter().find_map(|arg| walk.sources.get(arg)).cloned(),
                block: out.current(),
                held: next,
                failed,
            });
            out.call(Some(holds), Operand::Function(callee), args, None);
            out.branch(holds.into(), 1, next, failed);
            out.switch_to(failed);
            out.terminate(Terminator::Return(Some(Operand::Const(0))));
            out.switch_to(next);
        }
        out.terminate(Terminator::Return(Some(Operand::Const(1))));
        draft.rules.push(walk.rule);
    }
}

fn refute(draft: &mut Draft<'_>, cell: Option<Address>) {
    draft.out.emit(Op::Refute { at: cell.unwrap_or(Address::new(Operand::Const(0), 0)) });
    draft.out.terminate(Terminator::Return(Some(Operand::Const(0))));
}

/// `None` for anything but reading and computing.
fn instruction(draft: &mut Draft<'_>, walk: &mut Walk, original: &Op) -> Option<()> {
    let (mut op, mut inputs) = (original.clone(), Vec::new());
    let mut is_plain = true;
    op.for_each_operand_mut(|operand| match walk.value(*operand) {
        Some(value) => {
            *operand = value;
            inputs.push(value);
        }
        None => is_plain = false,
    });
    is_plain.then_some(())?;
    let Some(dest) = op.dest() else {
        match op {
            Op::Touch { .. }
            | Op::AssertAligned { .. }
            | Op::AssertWithin { .. }
            | Op::AssertInit { .. }
            | Op::Assert { .. } => draft.out.emit(op),
            Op::ExcuseLeaks => {}
            _ => return None,
        }
        return Some(());
    };
    let size = draft.body.registers[dest].size;
    let value = match op {
        Op::Assign { value: Operand::Const(bits), .. } => Operand::Const(truncate(bits, size)),
        Op::Assign { value, .. } => value,
        Op::Load { from, .. } => read(draft, walk, from, size),
        Op::Unary { op, size: from, value: Operand::Const(bits), .. } => {
            Operand::Const(op.apply(bits, from, size))
        }
        Op::Binary { op, left: Operand::Const(a), right: Operand::Const(b), .. } => {
            Operand::Const(op.apply(a, b, size)?)
        }
        Op::Binary { op: BinaryOp::And, .. } if inputs.contains(&Operand::Const(0)) => {
            Operand::Const(0)
        }
        Op::Compare { op, size, left: Operand::Const(a), right: Operand::Const(b), .. } => {
            Operand::Const(op.apply(a, b, size).into())
        }
        Op::Unary { .. } | Op::Binary { .. } | Op::Compare { .. } => {
            let result = draft.out.register(size);
            let is_boolean =
                |value: &Operand| walk.booleans.contains(value) || *value == Operand::Const(1);
            let is_boolean = match op {
                Op::Compare { .. } => true,
                Op::Unary { op: UnaryOp::ZeroExtend, .. }
                | Op::Binary { op: BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, .. } => {
                    inputs.iter().all(is_boolean)
                }
                _ => false,
            };
            walk.booleans.extend(is_boolean.then_some(Operand::Reg(result)));
            let source = inputs.iter().find_map(|input| walk.sources.get(input)).cloned();
            walk.sources.extend(source.map(|source| (result.into(), source)));
            *op.dest_mut()? = result;
            draft.out.emit(op);
            result.into()
        }
        _ => return None,
    };
    walk.registers.insert(dest, value);
    Some(())
}

/// Reading a cell again in one rule is not a second visit.
fn read(draft: &mut Draft<'_>, walk: &mut Walk, from: Address, size: u8) -> Operand {
    let is_same = |cell: &&(Address, u8, Operand)| {
        (cell.0.base, cell.0.offset, cell.1) == (from.base, from.offset, size)
    };
    if let Some(cell) = walk.cells.iter().find(is_same) {
        return cell.2;
    }
    let value = draft.out.load(from.clone(), size);
    draft.out.emit(Op::Claim { at: from.clone(), length: Operand::Const(size.into()) });
    if let Some(path) = walk.paths.get(&from.base).map(|path| path.field(from.offset)) {
        walk.rule.reads.push((path.clone(), draft.out.span));
        walk.paths.insert(value, path);
    }
    walk.sources.insert(value, from.clone());
    walk.cells.push((from, size, value));
    value
}
