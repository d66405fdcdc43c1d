//! Strings the steps of a root together, for concrete runs.
//!
//! A run keeps a stack of the contexts that its steps have consumed, and applies any step to the one
//! on top. Where a step produces an argument, further steps make it. So a run does to real values
//! just what the obligations do to invariants, and reads as a series of calls.

use std::collections::BTreeSet;

use shapecheck_ir::{
    Address, BinaryOp, BlockId, ChoiceKind, Comparison, Contents, FunctionBuilder, FunctionId,
    Global, GlobalId, Op, Operand, Program, Role, SpanId, Terminator, Text,
};

use super::choose;
use super::context::{ContextId, MOST_VARIABLES};
use super::roots::Step;

/// A record has the address of each variable, and then its context.
const RECORD_WORDS: u128 = MOST_VARIABLES as u128 + 1;
const MOST_RECORDS: u128 = 48;
/// With this many, a run makes an end of each value as soon as it can.
const MANY_RECORDS: u128 = 12;
const ANY_CONTEXT: Operand = Operand::Const(u32::MAX as u128);

/// How steps hand a context to each other.
pub struct Boundary {
    /// That of its invariant, and that of the type which it is mainly about.
    pub name: Text,
    pub owner: Text,
    pub variables: usize,
    pub consume: FunctionId,
    /// The same, for runs alone.
    pub keep: FunctionId,
    /// For proofs, and for those that only read it.
    pub produce: [FunctionId; 2],
    /// For runs. It leaves the record just above the stack.
    pub fetch: FunctionId,
}

pub struct Stack {
    records: GlobalId,
    height: GlobalId,
    word: u8,
    span: SpanId,
    /// Takes the words of a record.
    pub push: FunctionId,
    /// Gives a word of the record just above the stack.
    pub fetched: FunctionId,
}

impl Stack {
    pub fn new(program: &mut Program, span: SpanId) -> Stack {
        let word = program.target.pointer_size;
        let mut global =
            |name: &str, words: u128| zeroed_global(program, name, words as u64 * u64::from(word));
        let (records, height) =
            (global("the caller's values", MOST_RECORDS * RECORD_WORDS), global("their number", 1));
        let [push, fetched] =
            ["push a value", "fetched variable"].map(|name| program.declare_function(name));
        let stack = Stack { records, height, word, span, push, fetched };

        let mut out = FunctionBuilder::new(None, span);
        let words: Vec<Operand> = (0..RECORD_WORDS).map(|_| out.param(word).into()).collect();
        let (height, full) = (stack.height(&mut out), out.block());
        stack.unless_below(&mut out, height, Operand::Const(MOST_RECORDS - 1), full);
        let record = stack.record(&mut out, height, 0);
        (0..)
            .zip(words)
            .for_each(|(index, value)| out.store(stack.word(&record, index), word, value));
        stack.set_height(&mut out, height, 1);
        out.terminate(Terminator::Return(None));
        out.switch_to(full);
        out.emit(Op::ExcuseLeaks);
        out.terminate(Terminator::Halt);
        define(program, push, out);

        let mut out = FunctionBuilder::new(Some(word), span);
        let index = out.param(word).into();
        let height = stack.height(&mut out);
        let record = stack.record(&mut out, height, 0);
        let offset = out.binary(BinaryOp::Mul, word, index, Operand::Const(word.into()));
        let address = out.binary(BinaryOp::Add, word, record.base, offset);
        let value = out.load(Address::new(address, 0), word);
        out.terminate(Terminator::Return(Some(value)));
        define(program, fetched, out);
        stack
    }

    fn height(&self, out: &mut FunctionBuilder) -> Operand {
        out.load(Address::new(Operand::Global(self.height), 0), self.word)
    }

    fn plus(&self, out: &mut FunctionBuilder, value: Operand, amount: i128) -> Operand {
        out.binary(BinaryOp::Add, self.word, value, Operand::Const(amount as u128))
    }

    fn set_height(&self, out: &mut FunctionBuilder, height: Operand, change: i128) {
        let height = self.plus(out, height, change);
        out.store(Address::new(Operand::Global(self.height), 0), self.word, height);
    }

    fn record(&self, out: &mut FunctionBuilder, height: Operand, shift: i128) -> Address {
        let index = self.plus(out, height, shift);
        let offset = out.binary(
            BinaryOp::Mul,
            self.word,
            index,
            Operand::Const(RECORD_WORDS * u128::from(self.word)),
        );
        Address::new(out.binary(BinaryOp::Add, self.word, Operand::Global(self.records), offset), 0)
    }

    fn word(&self, record: &Address, index: u64) -> Address {
        record.plus(index * u64::from(self.word))
    }

    /// Goes to `otherwise` unless `left < right`.
    fn unless_below(
        &self,
        out: &mut FunctionBuilder,
        left: Operand,
        right: Operand,
        otherwise: BlockId,
    ) {
        let (is_below, next) =
            (out.compare(Comparison::Lt { signed: false }, self.word, left, right), out.block());
        out.branch(is_below, 1, next, otherwise);
        out.switch_to(next);
    }

    fn swap_top(&self, out: &mut FunctionBuilder) {
        let height = self.height(out);
        let (upper, lower) = (self.record(out, height, -1), self.record(out, height, -2));
        for index in 0..RECORD_WORDS as u64 {
            let (left, right) = (self.word(&upper, index), self.word(&lower, index));
            let values = (out.load(left.clone(), self.word), out.load(right.clone(), self.word));
            out.store(left, self.word, values.1);
            out.store(right, self.word, values.0);
        }
    }
}

pub fn zeroed_global(program: &mut Program, name: &str, size: u64) -> GlobalId {
    let contents =
        Contents::Data { bytes: vec![0; size as usize], pointers: Vec::new(), uninit: Vec::new() };
    let align = program.target.pointer_size.into();
    program.globals.push(Global {
        name: name.into(),
        symbol: None,
        size,
        align,
        read_only: false,
        contents,
    })
}

fn define(program: &mut Program, function: FunctionId, out: FunctionBuilder) {
    program.functions[function].role = Role::Sequence;
    program.functions[function].body = Some(out.finish());
}

/// The steps of one root.
pub struct Runs<'a> {
    pub stack: &'a Stack,
    pub boundaries: &'a [Boundary],
    pub steps: Vec<&'a Step>,
    /// Whether a value can be affected by steps that are not given it.
    pub shares_statics: bool,
}

impl Runs<'_> {
    /// Gives the function of the root.
    pub fn write(&self, program: &mut Program, name: &str) -> FunctionId {
        let root = program.declare_function(format!("caller of {name}"));
        let mut out = FunctionBuilder::new(None, self.stack.span);
        match self.steps[..] {
            [] => {}
            [only] if only.next.is_empty() && only.produces.is_empty() && !self.shares_statics => {
                out.call(None, Operand::Function(only.function), Vec::new(), None);
            }
            _ => {
                let drive = program.declare_function(format!("steps of {name}"));
                define(program, drive, self.drive());
                for &id in &self.produced() {
                    let mut out = FunctionBuilder::new(None, self.stack.span);
                    out.call(
                        None,
                        Operand::Function(drive),
                        vec![Operand::Const(id as u128)],
                        None,
                    );
                    out.terminate(Terminator::Return(None));
                    define(program, self.boundaries[id].fetch, out);
                }
                out.call(None, Operand::Function(drive), vec![ANY_CONTEXT], None);
            }
        }
        out.terminate(Terminator::Return(None));
        define(program, root, out);
        root
    }

    fn produced(&self) -> BTreeSet<ContextId> {
        self.steps.iter().flat_map(|step| &step.produces).copied().collect()
    }

    /// The steps from nothing that lead to `wanted`, or all of them. Those that need no other value
    /// come first, which keeps the simplest runs short.
    fn starts(&self, wanted: Option<ContextId>) -> Vec<&Step> {
        let mut leading = BTreeSet::from_iter(wanted);
        loop {
            let before = self.steps.iter().filter(|step| !step.next.is_disjoint(&leading));
            let new: Vec<_> =
                before.filter_map(|step| step.start).filter(|it| !leading.contains(it)).collect();
            if new.is_empty() {
                break;
            }
            leading.extend(new);
        }
        let mut starts = self.steps.clone();
        starts.retain(|it| {
            it.start.is_none()
                && it.is_written
                && (wanted.is_none() || !it.next.is_disjoint(&leading))
        });
        starts.sort_by_key(|step| (!step.produces.is_empty(), step.next.is_empty()));
        starts
    }

    /// Takes the context that is wanted. It returns with that just above the stack; if any will do, when
    /// all its values have ended.
    fn drive(&self) -> FunctionBuilder {
        let (stack, word) = (self.stack, self.stack.word);
        let mut out = FunctionBuilder::new(None, stack.span);
        let wanted: Operand = out.param(4).into();
        let (base, before) = (stack.height(&mut out), out.register(word));
        let [start, stepped, head, hurry, empty, done] = [(); 6].map(|()| out.block());
        out.jump(start);

        out.switch_to(start);
        let height = stack.height(&mut out);
        let height = stack.plus(&mut out, height, 1);
        out.emit(Op::Assign { dest: before, value: height });
        let cases: Vec<_> =
            self.produced().into_iter().map(|id| (id as u128, out.block())).collect();
        let default = out.block();
        out.terminate(Terminator::Switch { value: wanted, size: 4, cases: cases.clone(), default });
        for (id, block) in
            cases.into_iter().map(|(id, it)| (Some(id as usize), it)).chain([(None, default)])
        {
            out.switch_to(block);
            self.any_of(&mut out, &self.starts(id), &[], stepped);
        }

        // A step that leaves one more value: end the new one, leave it for later, or go on with it.
        out.switch_to(stepped);
        let height = stack.height(&mut out);
        stack.unless_below(&mut out, before.into(), height, head);
        for (block, (swaps, next)) in choose(&mut out, ChoiceKind::Even, 3).into_iter().zip([
            (true, hurry),
            (false, head),
            (true, head),
        ]) {
            out.switch_to(block);
            if swaps {
                stack.swap_top(&mut out);
            }
            out.jump(next);
        }

        out.switch_to(empty);
        let (is_root, again) = (out.compare(Comparison::Eq, 4, wanted, ANY_CONTEXT), out.block());
        out.branch(is_root, 1, again, start);
        out.switch_to(again);
        let targets = if self.shares_statics { vec![done, start] } else { vec![done] };
        for (block, target) in
            choose(&mut out, ChoiceKind::Repeat, targets.len()).into_iter().zip(targets)
        {
            out.switch_to(block);
            out.jump(target);
        }
        out.switch_to(done);
        out.terminate(Terminator::Return(None));

        out.switch_to(head);
        let height = stack.height(&mut out);
        stack.unless_below(&mut out, base, height, empty);
        stack.unless_below(&mut out, height, Operand::Const(MANY_RECORDS), hurry);
        self.for_top(&mut out, before, |out, id, blocks| {
            let (endings, others): (Vec<&Step>, Vec<&Step>) =
                self.steps_from(id).partition(|it| it.is_ending);
            let targets = choose(
                out,
                ChoiceKind::Repeat,
                1 + others.len() + usize::from(self.shares_statics),
            );
            out.switch_to(targets[0]);
            if self.produced().contains(&id) {
                let (is_wanted, other) = (
                    out.compare(Comparison::Eq, 4, wanted, Operand::Const(id as u128)),
                    out.block(),
                );
                out.branch(is_wanted, 1, done, other);
                out.switch_to(other);
            }
            self.any_of(out, &endings, blocks, stepped);
            for (&block, step) in targets[1..].iter().zip(&others) {
                out.switch_to(block);
                self.any_of(out, &[step], blocks, stepped);
            }
            if let Some(&block) = targets.get(1 + others.len()) {
                out.switch_to(block);
                stack.set_height(out, before.into(), 0);
                out.jump(start);
            }
        });

        out.switch_to(hurry);
        self.for_top(&mut out, before, |out, id, blocks| {
            self.any_of(
                out,
                &Vec::from_iter(self.steps_from(id).find(|it| it.is_ending)),
                blocks,
                head,
            )
        });
        out
    }

    fn steps_from(&self, id: ContextId) -> impl Iterator<Item = &Step> {
        self.steps.iter().copied().filter(move |step| step.start == Some(id) && step.is_written)
    }

    /// Takes the top record off, and has `write` go on from there for each context that it may be of.
    fn for_top(
        &self,
        out: &mut FunctionBuilder,
        before: shapecheck_ir::Reg,
        write: impl Fn(&mut FunctionBuilder, ContextId, &[Operand]),
    ) {
        let (stack, word) = (self.stack, self.stack.word);
        let height = stack.height(out);
        out.emit(Op::Assign { dest: before, value: height });
        stack.set_height(out, height, -1);
        let record = stack.record(out, height, -1);
        // All contexts share these registers, which each run must clear.
        let [blocks @ .., value] = std::array::from_fn::<_, { MOST_VARIABLES + 1 }, _>(|index| {
            out.load(stack.word(&record, index as u64), word)
        });
        let ids: BTreeSet<ContextId> =
            self.steps.iter().flat_map(|step| &step.next).copied().collect();
        let cases: Vec<_> = ids.into_iter().map(|id| (id as u128, out.block())).collect();
        let default = out.block();
        out.terminate(Terminator::Switch { value, size: word, cases: cases.clone(), default });
        for (id, block) in cases {
            out.switch_to(block);
            write(out, id as usize, &blocks[..self.boundaries[id as usize].variables]);
        }
    }

    fn any_of(
        &self,
        out: &mut FunctionBuilder,
        steps: &[&Step],
        blocks: &[Operand],
        next: BlockId,
    ) {
        if steps.is_empty() {
            return out.terminate(Terminator::Unsupported("no step can be made".into()));
        }
        for (block, step) in choose(out, ChoiceKind::Even, steps.len()).into_iter().zip(steps) {
            out.switch_to(block);
            out.call(None, Operand::Function(step.function), blocks.to_vec(), None);
            out.jump(next);
        }
    }
}
