//! The interpreter's state and control flow.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use shapecheck_ir::arithmetic::truncate;
use shapecheck_ir::{
    BlockId, Body, Fault, FunctionId, GlobalId, Operand, Program, Reg, Role, SlotId, SpanId,
    Terminator, Text, Use, Violation,
};

use super::contracts::Contract;
use super::leaks::leaked_blocks;
use super::{End, Environment, Event, Failure, Memory, Provenance, Run, Site, Value};

const MOST_FRAMES: usize = 2000;
/// Functions have the addresses from here on, this far apart, below every block.
const FIRST_FUNCTION: u64 = 0x1000_0000;
const FUNCTION_STRIDE: u64 = 16;

pub struct Machine<'p> {
    pub(super) program: &'p Program,
    pub(super) memory: Memory,
    /// The running function.
    pub(super) frame: Frame<'p>,
    pub(super) callers: Vec<Frame<'p>>,
    /// The registers of all frames.
    pub(super) registers: Vec<Value>,
    pub(super) globals: FxHashMap<GlobalId, usize>,
    pub(super) span: Option<SpanId>,
    pub(super) decisions: Vec<u128>,
    operations: u32,
    pub(super) contract: Option<Contract>,
    pub(super) approximate: bool,
    pub(super) provenance: Provenance,
    pub(super) leaks_excused: bool,
    pub(super) lacks_memory: bool,
    pub(super) steps: u64,
    most_steps: u64,
    /// Added to the address of everything that is not a block.
    pub(super) shift: u64,
}

pub(super) struct Frame<'p> {
    pub(super) function: FunctionId,
    pub(super) body: Option<&'p Body>,
    block: BlockId,
    pub(super) first_register: usize,
    pub(super) slots: Vec<Option<usize>>,
    pub(super) stack_allocations: Vec<usize>,
    /// The innermost call in the user's source that led here.
    called_from: Option<SpanId>,
    /// The innermost operation that is running.
    pub(super) operation: Option<FunctionId>,
    /// How many operations had started when that one did.
    pub(super) serial: u32,
}

impl<'p> Machine<'p> {
    pub(super) fn new(program: &'p Program, most_steps: u64) -> Machine<'p> {
        let outside = Frame {
            function: FunctionId::new(0),
            body: None,
            block: BlockId::new(0),
            first_register: 0,
            slots: Vec::new(),
            stack_allocations: Vec::new(),
            called_from: None,
            operation: None,
            serial: 0,
        };
        Machine {
            program,
            memory: Memory::new(program.target.pointer_size),
            frame: outside,
            callers: Vec::new(),
            registers: Vec::new(),
            globals: FxHashMap::default(),
            span: None,
            decisions: Vec::new(),
            operations: 0,
            contract: None,
            approximate: false,
            provenance: Provenance::default(),
            leaks_excused: false,
            lacks_memory: false,
            steps: 0,
            most_steps,
            shift: 0,
        }
    }

    /// Moves everything to other addresses. Only valid before the run starts.
    pub(super) fn shift_addresses(&mut self) {
        const SHIFT: u64 = 0x1_0000;
        self.shift = SHIFT;
        self.memory.skip(SHIFT);
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// The basic block that is running.
    #[inline]
    pub fn position(&self) -> (FunctionId, BlockId) {
        (self.frame.function, self.frame.block)
    }

    pub(super) fn run(
        &mut self,
        function: FunctionId,
        args: &[Operand],
        environment: &mut dyn Environment,
    ) -> Run {
        self.provenance.is_traced = environment.traces_provenance();
        let mut progress = self.call(function, args, None);
        let end = loop {
            match progress {
                Ok(()) => progress = self.run_block(environment),
                Err(end) => break end,
            }
        };
        let leaks = match end {
            End::Faulted(_) | End::Infeasible => Vec::new(),
            _ if self.leaks_excused => Vec::new(),
            _ => self.leaks(&end),
        };
        let decisions = std::mem::take(&mut self.decisions);
        Run {
            end,
            leaks,
            decisions,
            approximate: self.approximate,
            provenance: self.provenance,
            steps: self.steps,
        }
    }

    fn leaks(&mut self, end: &End) -> Vec<Failure> {
        if let End::Returned(Some(result)) = end {
            self.registers.push(*result);
        }
        let describe = |index: usize| {
            let block = &self.memory.blocks[index];
            let fault = Fault { violation: Violation::Leak, pointer: None, ty: block.ty };
            Failure::at(fault, Vec::from_iter(block.created))
        };
        leaked_blocks(&self.memory, &self.registers).into_iter().map(describe).collect()
    }

    fn run_block(&mut self, environment: &mut dyn Environment) -> Result<(), End> {
        environment.observe(self);
        let block = &self.body().blocks[self.frame.block];
        self.steps += block.insts.len() as u64 + 1;
        if self.steps > self.most_steps {
            return Err(End::Exhausted);
        }
        if self.approximate && environment.needs_exact() {
            return Err(End::Infeasible);
        }
        let (function, block_id) = self.position();
        let site = |index| Site { function, block: block_id, index };
        let is_watched = environment.is_watching();
        if is_watched && environment.is_done() {
            return Err(End::Halted);
        }
        for (index, inst) in block.insts.iter().enumerate() {
            self.span = Some(inst.span);
            if is_watched {
                environment.watch(self, Event::Execute(&inst.op));
            }
            self.execute(&inst.op, site(index), environment)?;
        }
        self.span = Some(block.span);
        if is_watched {
            environment.watch(self, Event::Leave(&block.terminator));
        }
        match &block.terminator {
            Terminator::Jump(target) => self.frame.block = *target,
            Terminator::Switch { value, size, cases, default } => {
                let bits = self.decided(*value, *size)?;
                let case = cases.iter().find(|case| truncate(case.0, *size) == bits);
                self.frame.block = case.map_or(*default, |case| case.1);
            }
            Terminator::Choice { kind: shapecheck_ir::ChoiceKind::Model, targets } => {
                self.frame.block = targets[0]
            }
            Terminator::Choice { kind, targets } => {
                let chosen = environment.choose(site(block.insts.len()), *kind, targets.len());
                self.decisions.push(chosen as u128);
                self.frame.block = *targets.get(chosen).ok_or(End::Infeasible)?;
            }
            Terminator::Call { dest, callee, args, .. } => {
                let function = match *callee {
                    Operand::Function(function) => function,
                    pointer => self.callee(pointer)?,
                };
                self.call(function, args, *dest)?;
            }
            Terminator::Return(value) => {
                let result = value.map(|value| self.value(value)).transpose()?;
                let Some(Terminator::Call { dest, next, .. }) = self.pop_frame() else {
                    return Err(End::Returned(result));
                };
                if let Some(dest) = dest {
                    self.set(*dest, result.unwrap_or(Value::UNINIT));
                }
                self.frame.block = *next;
            }
            Terminator::Unwind => loop {
                let Some(Terminator::Call { unwind, .. }) = self.pop_frame() else {
                    return Err(End::Unwound);
                };
                if let Some(unwind) = unwind {
                    self.frame.block = *unwind;
                    break;
                }
            },
            Terminator::Halt => return Err(End::Halted),
            Terminator::Unsupported(reason) => return Err(End::Unsupported(reason.clone())),
        }
        Ok(())
    }

    pub(super) fn input(
        &mut self,
        site: Site,
        size: u8,
        environment: &mut dyn Environment,
    ) -> u128 {
        let bits = environment.input(site, size);
        self.decisions.push(bits);
        bits
    }

    fn callee(&mut self, callee: Operand) -> Result<FunctionId, End> {
        let address = self.pointer(callee, Use::Call, None)?;
        self.function_at(address).ok_or_else(|| {
            let violation = if address == 0 { Violation::Null } else { Violation::Wild };
            self.fail(violation(Use::Call), None, None)
        })
    }

    pub fn function_at(&self, address: u64) -> Option<FunctionId> {
        let distance = address.checked_sub(FIRST_FUNCTION + self.shift)?;
        let index = usize::try_from(distance / FUNCTION_STRIDE).ok()?;
        (distance % FUNCTION_STRIDE == 0 && index < self.program.functions.len())
            .then(|| FunctionId::new(index))
    }

    fn call(
        &mut self,
        function: FunctionId,
        args: &[Operand],
        dest: Option<Reg>,
    ) -> Result<(), End> {
        let body = self
            .program
            .callable_body(function, self.frame.body, args, dest)
            .map_err(End::Unsupported)?;
        if self.callers.len() > MOST_FRAMES {
            return Err(End::Exhausted);
        }
        // Each use of a checker in a contract claims cells afresh.
        if let Some(contract) = &mut self.contract
            && self.program.functions[self.frame.function].role != Role::Definition
        {
            contract.claimed.clear();
        }
        let first_register = self.registers.len();
        self.registers.resize(first_register + body.registers.len(), Value::UNINIT);
        for (&param, &arg) in body.params.iter().zip(args) {
            self.registers[first_register + param.index()] =
                self.value(arg)?.truncated(body.registers[param].size);
        }
        let (operation, serial) = match self.program.functions[function].role {
            Role::Operation(_) => {
                self.operations += 1;
                (Some(function), self.operations)
            }
            _ => (self.frame.operation, self.frame.serial),
        };
        if matches!(self.program.functions[function].role, Role::Consume(_)) {
            for &param in &body.params {
                self.keep_variable(self.registers[first_register + param.index()]);
            }
        }
        let frame = Frame {
            function,
            body: Some(body),
            block: body.entry(),
            first_register,
            slots: vec![None; body.slots.len()],
            stack_allocations: Vec::new(),
            called_from: self.place(),
            operation,
            serial,
        };
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        Ok(())
    }

    /// Lets a variable outlive its function. Only a `Free` ends it.
    fn keep_variable(&mut self, address: Value) {
        let Some(index) = self.memory.live_target(address) else { return };
        self.memory.blocks[index].is_kept = true;
    }

    pub(super) fn end_scope(&mut self, index: usize, place: Option<SpanId>) {
        if !self.memory.blocks[index].is_kept {
            self.memory.release(index, place);
        }
    }

    /// Ends the running function, and gives the call that it goes back to.
    fn pop_frame(&mut self) -> Option<&'p Terminator> {
        let place = self.place();
        let caller = self.callers.pop()?;
        let ended = std::mem::replace(&mut self.frame, caller);
        self.registers.truncate(ended.first_register);
        for index in ended.slots.into_iter().flatten().chain(ended.stack_allocations) {
            self.end_scope(index, place);
        }
        let block = &self.frame.body?.blocks[self.frame.block];
        self.span = Some(block.span);
        Some(&block.terminator)
    }

    #[inline]
    pub(super) fn body(&self) -> &'p Body {
        self.frame.body.expect("instructions only run inside a function")
    }

    /// The innermost place in the user's source that is running.
    pub fn place(&self) -> Option<SpanId> {
        self.span.and_then(|span| self.program.user_span(span)).or(self.frame.called_from)
    }

    #[inline(always)]
    pub(super) fn set(&mut self, reg: Reg, value: Value) {
        let size = self.body().registers[reg].size;
        self.registers[self.frame.first_register + reg.index()] = value.truncated(size);
    }

    #[inline(always)]
    pub(super) fn value(&mut self, operand: Operand) -> Result<Value, End> {
        let value = match operand {
            Operand::Reg(reg) => self.registers[self.frame.first_register + reg.index()],
            Operand::Const(bits) => Value::of(bits),
            Operand::Uninit => Value::UNINIT,
            Operand::Slot(slot) => Value::of(self.slot_address(slot)?.into()),
            Operand::Global(global) => Value::of(self.global_address(global)?.into()),
            Operand::Function(function) => {
                let distance = function.index() as u64 * FUNCTION_STRIDE;
                Value::of((FIRST_FUNCTION + self.shift + distance).into())
            }
        };
        Ok(Value { guessed: value.guessed || self.is_tracing_caller(), ..value })
    }

    #[inline]
    fn slot_address(&self, slot: SlotId) -> Result<u64, End> {
        let index = self.frame.slots[slot.index()]
            .ok_or_else(|| End::Unsupported("a variable is used outside its scope".into()))?;
        Ok(self.memory.blocks[index].start)
    }

    /// The bits of a value that the course of the run depends on.
    #[inline(always)]
    pub(super) fn decided(&mut self, operand: Operand, size: u8) -> Result<u128, End> {
        let value = self.value(operand)?.truncated(size);
        self.approximate |= value.guessed;
        self.note_decision(value);
        if value.uninit != 0 {
            return Err(self.fail(Violation::UninitValue, None, None));
        }
        Ok(value.bits)
    }

    #[inline(always)]
    pub(super) fn pointer(
        &mut self,
        operand: Operand,
        how: Use,
        name: Option<&Text>,
    ) -> Result<u64, End> {
        let value = self.value(operand)?.truncated(self.program.target.pointer_size);
        self.approximate |= value.guessed;
        self.provenance.latest_is_guessed = value.guessed;
        if value.uninit != 0 {
            return Err(self.fail(Violation::UninitPointer(how), name, None));
        }
        if value.is_bare {
            return Err(self.fail(Violation::NoProvenance(how), name, None));
        }
        Ok(value.bits as u64)
    }

    /// The calls in the user's source that lead here, and then the running instruction.
    pub fn stack(&self) -> Vec<SpanId> {
        // What led a generated caller to its latest operation is in the story, not in the stack.
        let is_operation = |frame: &Frame<'_>| {
            frame.body.is_some() && self.program.functions[frame.function].role.is_operation()
        };
        let frames = || self.callers.iter().chain([&self.frame]);
        let latest = frames().enumerate().filter(|(_, frame)| is_operation(frame)).last();
        let callers = self.callers.iter().skip(latest.map_or(0, |(depth, _)| depth));
        let calls = callers.filter_map(|frame| Some(frame.body?.blocks[frame.block].span));
        let mut stack = self.program.user_stack(calls.chain(self.span));
        if stack.is_empty() {
            stack.extend(self.place());
        }
        stack
    }

    /// The calls that lead here from the user's source, outermost first.
    fn library_stack(&self) -> Vec<SpanId> {
        let calls =
            self.callers.iter().filter_map(|frame| Some(frame.body?.blocks[frame.block].span));
        let spans = calls.chain(self.span).rev().flat_map(|span| self.program.inline_chain(span));
        let mut stack = Vec::from_iter(spans.take_while(|&span| !self.program.is_user_span(span)));
        stack.reverse();
        stack
    }

    #[cold]
    pub(super) fn fail(
        &self,
        violation: Violation,
        pointer: Option<&Text>,
        block: Option<usize>,
    ) -> End {
        // A library's names for its pointers mean nothing to the user.
        let pointer = pointer.filter(|_| self.span.is_some_and(|s| self.program.is_user_span(s)));
        let found = block.map(|index| &self.memory.blocks[index]);
        let fault =
            Fault { violation, pointer: pointer.cloned(), ty: found.and_then(|block| block.ty) };
        self.fault_in_contract(&fault, block).unwrap_or_else(|| {
            let (created, ended) = found.map_or((None, None), |block| (block.created, block.ended));
            let name = |id: FunctionId| &self.program.functions[id].role;
            let freed_in = found.and_then(|block| block.freed_in);
            let culprit = freed_in.filter(|&it| Some(name(it)) != self.frame.operation.map(name));
            End::Faulted(Box::new(Failure {
                fault,
                stack: self.stack(),
                beyond: self.library_stack(),
                block,
                created,
                ended,
                culprit,
            }))
        })
    }
}
