//! Writes the body that a declaration stands for.

use shapecheck_ir::{
    Address, Allocator, BinaryOp, BlockId, Body, ChoiceKind, Comparison, FunctionBuilder, Op,
    Operand, Program, Terminator, UnaryOp,
};

use super::behaviour::{Argument, Behaviour};
use crate::models::library_span;

/// A block of no declared size has this many bytes of unknown contents. Its last word is the pointer
/// that is kept in it.
const OPAQUE_SIZE: u128 = 1024;
const NULL: Operand = Operand::Const(0);

/// The sizes of a call's arguments and result.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Signature {
    pub params: Vec<u8>,
    pub result: Option<u8>,
}

impl Signature {
    /// Just what the declaration mentions.
    pub fn least(behaviour: &Behaviour, word: u8) -> Signature {
        let result = behaviour.returns_pointer().then_some(word);
        Signature { params: vec![word; behaviour.last_argument()], result }
    }
}

pub fn write(
    program: &mut Program,
    name: &str,
    behaviour: &Behaviour,
    allocator: Allocator,
    signature: &Signature,
    assume_malloc_succeeds: bool,
) -> Body {
    let mut out = FunctionBuilder::new(signature.result, library_span(program));
    let word = program.target.pointer_size;
    let params: Vec<_> = signature.params.iter().map(|&size| (out.param(size), size)).collect();
    let result_fits = !behaviour.returns_pointer() || signature.result.is_none_or(|it| it == word);
    if behaviour.last_argument() > params.len() || !result_fits {
        let reason = format!("a call of `{name}` does not fit its declaration");
        out.terminate(Terminator::Unsupported(reason.into()));
        return out.finish();
    }
    out.emit(Op::Assumption(behaviour.describe(name).into()));
    let as_word = |(param, size): (shapecheck_ir::Reg, u8)| match size == word {
        true => param.into(),
        false => out.unary(UnaryOp::ZeroExtend, param.into(), size, word),
    };
    let arguments = params.into_iter().map(as_word).collect();
    let mut writer = Writer { out, arguments, word, allocator, result: signature.result };
    writer.access_arguments(behaviour);
    let is_like_malloc = !behaviour.size.is_empty();
    if behaviour.nullable == Some(true) && !(is_like_malloc && assume_malloc_succeeds) {
        writer.perhaps_fail(behaviour);
    }
    writer.succeed(behaviour);
    writer.out.finish()
}

struct Writer {
    out: FunctionBuilder,
    /// Each as a word.
    arguments: Vec<Operand>,
    word: u8,
    allocator: Allocator,
    result: Option<u8>,
}

impl Writer {
    fn argument(&self, argument: Argument) -> Operand {
        self.arguments[argument.get() - 1]
    }

    fn kept_in(&self, holder: Operand) -> Address {
        Address::new(holder, OPAQUE_SIZE as i64 - i64::from(self.word))
    }

    fn access_arguments(&mut self, behaviour: &Behaviour) {
        for &argument in behaviour.uses.iter() {
            self.out.load(Address::new(self.argument(argument), 0), 1);
        }
        if let Some(holder) = behaviour.uses_kept {
            let kept = self.out.load(self.kept_in(self.argument(holder)), self.word);
            self.unless_null(kept, |this| _ = this.out.load(Address::new(kept, 0), 1));
        }
        for write in &behaviour.writes {
            let length = self.product(write.bytes.unwrap_or(1).into(), &write.size);
            self.fill_unknown(self.argument(write.to), length);
        }
    }

    fn perhaps_fail(&mut self, behaviour: &Behaviour) {
        let targets = vec![self.out.block(), self.out.block()];
        let (normal, failure) = (targets[0], targets[1]);
        self.out.terminate(Terminator::Choice { kind: ChoiceKind::Failure, targets });
        self.out.switch_to(failure);
        let mut result = NULL;
        if let Some(out) = behaviour.out {
            self.out.store(Address::new(self.argument(out), 0), self.word, NULL);
            result = self.failure_status();
        }
        self.finish(result);
        self.out.switch_to(normal);
    }

    /// Any status but zero.
    fn failure_status(&mut self) -> Operand {
        let size = self.result.unwrap_or(1);
        let status = self.out.define(size, |dest| Op::Input { dest });
        let is_failure = self.out.compare(Comparison::Ne, size, status, NULL);
        self.out.emit(Op::Assume(is_failure));
        status
    }

    fn succeed(&mut self, behaviour: &Behaviour) {
        for &kept in behaviour.keeps.iter() {
            let kept = self.argument(kept);
            match behaviour.keeps_in {
                Some(holder) => {
                    self.out.store(self.kept_in(self.argument(holder)), self.word, kept)
                }
                None => self.out.emit(Op::Disown(kept)),
            }
        }
        let size = (!behaviour.size.is_empty()).then(|| self.product(1, &behaviour.size));
        let block = match (behaviour.allocates, behaviour.nullable) {
            (true, _) => Some(self.allocate(self.allocator, size, behaviour.zeroed)),
            (false, Some(_)) => {
                let block = self.allocate(Allocator::RUNTIME, None, false);
                self.out.emit(Op::Disown(block));
                Some(block)
            }
            (false, None) => None,
        };
        if let Some(old) = behaviour.frees {
            let (pointer, allocator) = (self.argument(old), self.allocator);
            self.unless_null(pointer, |this| {
                if let (Some(block), Some(size)) = (block, size) {
                    this.carry_over(pointer, block, size);
                }
                this.out.emit(Op::Free { pointer, allocator, layout: None });
            });
        }
        let result = match (block, behaviour.out) {
            (Some(block), Some(out)) => {
                self.out.store(Address::new(self.argument(out), 0), self.word, block);
                NULL
            }
            (Some(block), None) => block,
            (None, _) => self.out.define(self.result.unwrap_or(1), |dest| Op::Unknown { dest }),
        };
        self.finish(result);
    }

    fn allocate(&mut self, allocator: Allocator, size: Option<Operand>, zeroed: bool) -> Operand {
        let (is_opaque, size) = (size.is_none(), size.unwrap_or(Operand::Const(OPAQUE_SIZE)));
        let half = Operand::Const((1 << (8 * self.word - 1)) - 1);
        let fits = self.out.compare(Comparison::Le { signed: false }, self.word, size, half);
        self.out.emit(Op::Assume(fits));
        let align = Operand::Const(2 * u128::from(self.word));
        let block =
            self.out.define(self.word, |dest| Op::Alloc { dest, allocator, size, align, zeroed });
        if is_opaque && !zeroed {
            self.fill_unknown(block, size);
            self.out.store(self.kept_in(block), self.word, NULL);
        }
        block
    }

    /// Copies what fits of the old block, as `realloc` does.
    fn carry_over(&mut self, old: Operand, new: Operand, size: Operand) {
        let (pointer, allocator) = (old, self.allocator);
        let old_size =
            self.out.define(self.word, |dest| Op::BlockSize { dest, pointer, allocator });
        let grows = self.out.compare(Comparison::Lt { signed: false }, self.word, old_size, size);
        let [larger, smaller, end]: [BlockId; 3] = [(); 3].map(|()| self.out.block());
        self.out.branch(grows, 1, larger, smaller);
        for (block, length) in [(larger, old_size), (smaller, size)] {
            self.out.switch_to(block);
            self.out.emit(Op::Copy {
                to: Address::new(new, 0),
                from: Address::new(old, 0),
                length,
            });
            self.out.jump(end);
        }
        self.out.switch_to(end);
    }

    /// A call whose product overflows does not succeed.
    fn product(&mut self, constant: u128, factors: &[Argument]) -> Operand {
        let mut product = Operand::Const(constant);
        for &factor in factors {
            let factor = self.argument(factor);
            if product == Operand::Const(1) {
                product = factor;
                continue;
            }
            let test = Comparison::MulOverflows { signed: false };
            let overflows = self.out.compare(test, self.word, product, factor);
            let fits = self.out.compare(Comparison::Eq, 1, overflows, NULL);
            self.out.emit(Op::Assume(fits));
            product = self.out.binary(BinaryOp::Mul, self.word, product, factor);
        }
        product
    }

    fn fill_unknown(&mut self, to: Operand, length: Operand) {
        let byte = self.out.define(1, |dest| Op::Unknown { dest });
        self.out.emit(Op::Fill { to: Address::new(to, 0), byte, length });
    }

    fn unless_null(&mut self, pointer: Operand, write: impl FnOnce(&mut Writer)) {
        let (present, end) = (self.out.block(), self.out.block());
        self.out.branch(pointer, self.word, present, end);
        self.out.switch_to(present);
        write(self);
        self.out.jump(end);
        self.out.switch_to(end);
    }

    fn finish(&mut self, result: Operand) {
        self.out.terminate(Terminator::Return(self.result.map(|_| result)));
    }
}
