//! Builds one body, an instruction at a time.

use crate::{
    Address, BinaryOp, Block, BlockId, Body, ChoiceKind, Comparison, Inst, Op, Operand, Reg,
    Register, Slot, SlotId, SpanId, Terminator, Text, TypeId, UnaryOp,
};

/// A body under construction. It borrows nothing, so several may be open at once.
///
/// A block that is never terminated is `Unsupported`, so that a slip costs a proof and fakes none.
#[derive(Clone)]
pub struct FunctionBuilder {
    body: Body,
    current: Option<BlockId>,
    /// The span of whatever is emitted next.
    pub span: SpanId,
}

impl FunctionBuilder {
    /// Starts in the entry block of a function that returns `result` bytes.
    pub fn new(result: Option<u8>, span: SpanId) -> FunctionBuilder {
        let body = Body { result, ..Body::default() };
        let mut builder = FunctionBuilder { body, current: None, span };
        builder.current = Some(builder.block());
        builder
    }

    pub fn finish(self) -> Body {
        self.body
    }

    pub fn register(&mut self, size: u8) -> Reg {
        self.body.registers.push(Register { size, variable: None })
    }

    pub fn size_of(&self, reg: Reg) -> u8 {
        self.body.registers[reg].size
    }

    pub fn param(&mut self, size: u8) -> Reg {
        let reg = self.register(size);
        self.body.params.push(reg);
        reg
    }

    pub fn params(&self) -> &[Reg] {
        &self.body.params
    }

    /// Declares a slot, which has no block until `Op::Enter`.
    pub fn slot(&mut self, ty: TypeId, align: u64, variable: Option<Text>) -> SlotId {
        self.body.slots.push(Slot { ty, align, variable })
    }

    pub fn block(&mut self) -> BlockId {
        let terminator = Terminator::Unsupported("code that was not lowered".into());
        self.body.blocks.push(Block { insts: Vec::new(), terminator, span: self.span })
    }

    pub fn switch_to(&mut self, block: BlockId) {
        self.current = Some(block);
    }

    /// The open block. After a terminator this is a new one that nothing jumps to.
    pub fn current(&mut self) -> BlockId {
        let block = self.current.unwrap_or_else(|| self.block());
        self.current = Some(block);
        block
    }

    pub fn emit(&mut self, op: Op) {
        let block = self.current();
        self.body.blocks[block].insts.push(Inst { op, span: self.span });
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        let block = self.current();
        self.body.blocks[block].terminator = terminator;
        self.body.blocks[block].span = self.span;
        self.current = None;
    }

    /// Ends the open block, and gives the one in which runs go on and the one in which proofs do.
    pub fn runs_and_proofs(&mut self) -> (BlockId, BlockId) {
        let (runs, proofs) = (self.block(), self.block());
        self.terminate(Terminator::Choice { kind: ChoiceKind::Model, targets: vec![runs, proofs] });
        (runs, proofs)
    }

    pub fn jump(&mut self, target: BlockId) {
        self.terminate(Terminator::Jump(target));
    }

    pub fn branch(&mut self, value: Operand, size: u8, nonzero: BlockId, zero: BlockId) {
        self.terminate(Terminator::Switch {
            value,
            size,
            cases: vec![(0, zero)],
            default: nonzero,
        });
    }

    /// Calls, and goes on in a new block.
    pub fn call(
        &mut self,
        dest: Option<Reg>,
        callee: Operand,
        args: Vec<Operand>,
        unwind: Option<BlockId>,
    ) {
        let next = self.block();
        self.terminate(Terminator::Call { dest, callee, args, next, unwind });
        self.switch_to(next);
    }

    pub fn load(&mut self, from: Address, size: u8) -> Operand {
        self.define(size, |dest| Op::Load { dest, from })
    }

    pub fn store(&mut self, to: Address, size: u8, value: Operand) {
        self.emit(Op::Store { to, size, value });
    }

    pub fn unary(&mut self, op: UnaryOp, value: Operand, size: u8, result_size: u8) -> Operand {
        self.define(result_size, |dest| Op::Unary { dest, op, size, value })
    }

    pub fn binary(&mut self, op: BinaryOp, size: u8, left: Operand, right: Operand) -> Operand {
        self.define(size, |dest| Op::Binary { dest, op, left, right })
    }

    /// Compares two operands of `size` bytes, and gives one byte.
    pub fn compare(&mut self, op: Comparison, size: u8, left: Operand, right: Operand) -> Operand {
        self.define(1, |dest| Op::Compare { dest, op, size, left, right })
    }

    /// Emits an instruction that sets a new register of `size` bytes.
    pub fn define(&mut self, size: u8, op: impl FnOnce(Reg) -> Op) -> Operand {
        let dest = self.register(size);
        self.emit(op(dest));
        Operand::Reg(dest)
    }
}
