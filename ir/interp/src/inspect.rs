//! What an environment can see of a running machine, so that a run can be shown or retold.

use cranelift_entity::EntityRef;
use shapecheck_ir::{Body, FunctionId, GlobalId, Op, Operand, SpanId, Terminator};

use super::{Machine, Value};

/// What a machine is about to do.
#[derive(Clone, Copy)]
pub enum Event<'p> {
    Execute(&'p Op),
    Leave(&'p Terminator),
}

/// A function that has been called and has not ended.
pub struct Activation<'m> {
    pub function: FunctionId,
    pub body: &'m Body,
    pub registers: &'m [Value],
    /// The block of each slot that has been entered.
    pub slots: &'m [Option<usize>],
}

impl Machine<'_> {
    /// Outermost first.
    pub fn activations(&self) -> impl DoubleEndedIterator<Item = Activation<'_>> {
        self.callers.iter().chain([&self.frame]).filter_map(|frame| {
            let body = frame.body?;
            let registers = &self.registers[frame.first_register..][..body.registers.len()];
            Some(Activation { function: frame.function, body, registers, slots: &frame.slots })
        })
    }

    /// Which run of an operation is under way. See [`names`](super::names).
    #[inline]
    pub fn operation(&self) -> u32 {
        self.frame.serial
    }

    #[inline]
    pub fn operation_function(&self) -> Option<FunctionId> {
        self.frame.operation
    }

    /// How many activations there are.
    pub fn depth(&self) -> usize {
        self.callers.len()
    }

    /// That of the running instruction, which may be in a library.
    pub fn span(&self) -> Option<SpanId> {
        self.span
    }

    pub fn is_in_users_code(&self) -> bool {
        self.span.is_some_and(|span| self.program.is_user_span(span))
    }

    /// The globals that have been used, with their blocks.
    pub fn globals(&self) -> Vec<(GlobalId, usize)> {
        let mut globals: Vec<_> = self.globals.iter().map(|(&id, &block)| (id, block)).collect();
        globals.sort_unstable();
        globals
    }

    pub fn pointer_size(&self) -> u8 {
        self.program.target.pointer_size
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// How many choices and inputs the run has had.
    #[inline]
    pub fn decision_count(&self) -> usize {
        self.decisions.len()
    }

    /// The value of an operand of the running function, unless it names a global or a function.
    pub fn peek(&self, operand: Operand) -> Option<Value> {
        match operand {
            Operand::Reg(reg) => Some(self.registers[self.frame.first_register + reg.index()]),
            Operand::Const(bits) => Some(Value::of(bits)),
            Operand::Uninit => Some(Value::UNINIT),
            Operand::Slot(slot) => {
                Some(Value::of(self.memory.blocks[self.frame.slots[slot.index()]?].start.into()))
            }
            Operand::Global(_) | Operand::Function(_) => None,
        }
    }

    /// The bytes at an address, if they lie in a live block.
    pub fn peek_at(&self, address: u64, size: u8) -> Option<Value> {
        let (block, offset) =
            self.memory.locate(address, size.into(), shapecheck_ir::Use::Read).ok()?;
        Some(self.memory.blocks[block].read(offset, size))
    }
}
