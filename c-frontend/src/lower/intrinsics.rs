//! Calls that lower to instructions: the intrinsics of the models, the `__VERIFIER` functions, and
//! the library functions whose arguments say more at the call than inside a model.

mod scan;

use rucc_ast::UnaryOp;
use rucc_sema::{Conversion, DeclId, ExprId, ExprKind};
use rucc_types::{IntKind, TypeId, TypeKind};
use shapecheck_ir::{
    Address, Allocator, BinaryOp, BlockId, ChoiceKind, Code, Contents, FunctionBuilder, Op,
    Operand, Terminator,
};

use super::{Lowerer, Value};
use crate::folded::ASSUME_ALIGNED;
use crate::models::{library_span, resource_allocator};
use crate::types::{Class, Number};

/// What `printf` does with an argument.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FormatUse {
    /// It reads so many bytes.
    Integer(u8),
    Float,
    String,
}

impl Lowerer<'_, '_> {
    /// Gives `None`, having emitted nothing, for a call that stays a call.
    pub fn known_call(&mut self, function: DeclId, args: &[ExprId], ty: TypeId) -> Option<Value> {
        let symbol = self.unit.symbol(function);
        if self.linker.options.sv_comp && matches!(&*symbol, "__VERIFIER_error" | "reach_error") {
            args.iter().for_each(|&arg| self.discard(arg));
            self.builder.terminate(Terminator::Halt);
            return Some(self.destination(ty));
        }
        match self.linker.definition(self.item(function)) {
            Some(item) if self.linker.is_model(item.unit) => self.library_call(&symbol, args, ty),
            Some(_) => None,
            None if self.linker.is_model(self.unit_id) => {
                self.intrinsic(symbol.strip_prefix("__shapecheck_")?, args)
            }
            None => self.undefined_call(&symbol, args, ty),
        }
    }

    /// A callee's address. A load from a field names its struct even in a variable, as hooks need.
    pub fn function_pointer(&mut self, callee: ExprId) -> Operand {
        let (mut outer, mut pointer) = (callee, self.unconverted(callee));
        while let ExprKind::Unary { op: UnaryOp::Deref, operand } = self.tast[pointer].kind
            && self.unit.pointee(self.ty(pointer)).is_none()
        {
            (outer, pointer) = (operand, self.unconverted(operand));
        }
        let ExprKind::Member { base, field } = self.tast[pointer].kind else {
            return self.word_sized(callee);
        };
        let is_hook = self.unit.signature(self.ty(pointer)).is_some()
            && !self.conversions(outer).any(|it| self.evaluated.contains_key(&it));
        let (TypeKind::Record(record), true) = (self.unit.kind(self.ty(base)), is_hook) else {
            return self.word_sized(callee);
        };
        let mut place = self.place(pointer);
        let from = &mut place.address;
        if from.access.pointee.is_none() {
            from.access.pointee = Some(self.linker.ir_type(self.unit_id, self.ty(base)));
            from.access.offset = self.unit.types.record_info(record).fields[field as usize].offset;
        }
        self.at(pointer, |this| {
            let value = this.read(&place);
            this.expect_scalar(value, place.ty)
        })
    }

    fn undefined_call(&mut self, symbol: &str, args: &[ExprId], ty: TypeId) -> Option<Value> {
        let value = match (symbol, args) {
            (_, []) if symbol.starts_with("__VERIFIER_nondet_") => self.input(ty),
            ("alloca", &[size]) if self.unit.pointee(ty).is_some() => {
                return Some(self.builtin(ExprKind::Alloca { size }, ty));
            }
            (ASSUME_ALIGNED, &[pointer, align, ref offset @ ..]) => {
                self.assume_aligned(pointer, align, offset.first().copied())
            }
            ("setjmp" | "_setjmp" | "sigsetjmp" | "__sigsetjmp", _) => self.unsupported("`setjmp`"),
            _ => return None,
        };
        Some(Value::Scalar(value))
    }

    /// The pointer must be as aligned as the program tells the compiler, once `offset` is taken off.
    fn assume_aligned(
        &mut self,
        pointer: ExprId,
        align: ExprId,
        offset: Option<ExprId>,
    ) -> Operand {
        let align = self.unit.evaluator().integer(align).ok().and_then(|it| u64::try_from(it).ok());
        let Some(align) = align.filter(|it| it.is_power_of_two()) else {
            return self.unsupported("this alignment for `__builtin_assume_aligned`");
        };
        let pointer = self.word_sized(pointer);
        let offset = offset.map_or(Operand::Const(0), |offset| self.word_sized(offset));
        let at = Address::new(self.binary(BinaryOp::Sub, self.word, pointer, offset), 0);
        if !self.linker.options.sv_comp {
            self.builder.emit(Op::AssertAligned { at, align });
        }
        pointer
    }

    fn library_call(&mut self, symbol: &str, args: &[ExprId], ty: TypeId) -> Option<Value> {
        let returns_pointer = self.unit.class(ty) == Class::Scalar(self.word);
        match (symbol, args) {
            ("memcpy", [_, _, _]) if returns_pointer => self.intrinsic("copy_apart", args),
            ("memmove", [_, _, _]) if returns_pointer => self.intrinsic("copy", args),
            ("memset", [_, _, _]) if returns_pointer => self.intrinsic("fill", args),
            ("__assert_fail", &[condition, ..]) | ("__assert_rtn", &[.., condition]) => {
                self.literal(condition)?;
                self.intrinsic("assertion_fails", &[condition])
            }
            ("printf", &[format, ref rest @ ..]) => {
                let uses = self.format_uses(format)?;
                self.print(None, &uses, rest, ty)
            }
            ("fprintf", &[stream, format, ref rest @ ..]) => {
                let uses = self.format_uses(format)?;
                self.print(Some(stream), &uses, rest, ty)
            }
            ("getenv", &[name]) if returns_pointer => self.named_variable(&self.literal(name)?),
            _ if symbol.ends_with("scanf") => self.scan(symbol, args, ty),
            ("puts", &[_]) => self.print(None, &[FormatUse::String], args, ty),
            ("fputs", &[string, stream]) => {
                self.print(Some(stream), &[FormatUse::String], &[string], ty)
            }
            _ => None,
        }
    }

    pub fn literal(&self, expr: ExprId) -> Option<String> {
        match self.tast[self.unconverted(expr)].kind {
            ExprKind::Str(string) => {
                let is_narrow =
                    self.tast[string].encoding.element_width(&self.unit.dialect.target) == 8;
                is_narrow.then(|| self.unit.string(string))
            }
            _ => None,
        }
    }

    /// Reads an environment variable through a global of its own, so that it answers alike each time.
    fn named_variable(&mut self, name: &str) -> Option<Value> {
        let id = self.linker.program.global_for_symbol(&format!("the variable {name}"));
        let global = &mut self.linker.program.globals[id];
        (global.size, global.align) = (2 * u64::from(self.word), self.word.into());
        global.contents =
            Contents::Data { bytes: Vec::new(), pointers: Vec::new(), uninit: Vec::new() };
        let dest = self.builder.register(self.word);
        let callee = self.linker.model("__shapecheck_named_variable");
        // The global is the library's, and must not count as one that the user's code changes.
        let span = library_span(self.linker.program);
        let mut wrapper = FunctionBuilder::new(Some(self.word), span);
        let value = wrapper.register(self.word);
        wrapper.call(Some(value), callee, vec![Operand::Global(id)], None);
        wrapper.terminate(Terminator::Return(Some(value.into())));
        let function = self.linker.program.declare_function("getenv");
        self.linker.program.functions[function].body = Some(wrapper.finish());
        self.builder.call(Some(dest), Operand::Function(function), Vec::new(), None);
        Some(Value::Scalar(dest.into()))
    }

    /// Output with a constant format, which spares the analysis a walk over the format.
    fn print(
        &mut self,
        stream: Option<ExprId>,
        uses: &[FormatUse],
        args: &[ExprId],
        ty: TypeId,
    ) -> Option<Value> {
        let fits = |(&usage, &arg): (&FormatUse, &ExprId)| match usage {
            FormatUse::String => self.unit.pointee(self.ty(arg)).is_some(),
            FormatUse::Integer(_) | FormatUse::Float => {
                self.unit.number(self.ty(arg)).is_some_and(|(_, size)| size <= 8)
            }
        };
        let returns_int = self.unit.class(ty) == Class::Scalar(4);
        if uses.len() != args.len() || !uses.iter().zip(args).all(fits) || !returns_int {
            return None;
        }
        let stream = stream.map(|stream| self.word_sized(stream));
        let values: Vec<_> = args.iter().map(|&arg| self.scalar(arg)).collect();
        if let Some(stream) = stream {
            let callee = self.linker.model("__shapecheck_use_stream");
            self.builder.call(None, callee, vec![stream], None);
        }
        for ((&usage, &arg), value) in uses.iter().zip(args).zip(values) {
            self.at(arg, |this| match usage {
                FormatUse::String if this.literal(arg).is_some() => {}
                FormatUse::String => {
                    let callee = this.linker.model("__shapecheck_read_string");
                    this.builder.call(None, callee, vec![value], None);
                }
                FormatUse::Integer(_) | FormatUse::Float => {
                    if !this.is_passed_as(arg, usage) {
                        let message =
                            "an argument has another type than its place in the format".into();
                        let condition = Operand::Const(0);
                        this.builder.emit(Op::Assert {
                            condition,
                            code: Code::InvalidValue,
                            message,
                        });
                    }
                    let size = this.scalar_size(this.ty(arg));
                    this.builder.emit(Op::AssertInit { value, size });
                }
            });
        }
        let (dest, callee) = (self.builder.register(4), self.linker.model("__shapecheck_transfer"));
        self.builder.call(Some(dest), callee, Vec::new(), None);
        Some(Value::Scalar(dest.into()))
    }

    /// Whether `printf` finds all of the value where it looks, and the next argument after that.
    fn is_passed_as(&self, arg: ExprId, usage: FormatUse) -> bool {
        match (usage, self.unit.number(self.ty(arg))) {
            // The two kinds are passed in different registers.
            (FormatUse::Float, Some((Number::Float, _))) => true,
            (FormatUse::Integer(read), Some((Number::Integer { .. } | Number::Bool, size))) => {
                (read..=read.max(self.word)).contains(&size)
            }
            _ => false,
        }
    }

    fn format_uses(&self, format: ExprId) -> Option<Vec<FormatUse>> {
        let long = self.unit.size(self.unit.types.int(IntKind::Long))? as u8;
        format_uses(&self.literal(format)?, long, self.word)
    }

    /// What a `void *` argument points to, with the type that it had before it was converted.
    fn bytes_at(&mut self, mut pointer: ExprId) -> Address {
        while let ExprKind::Convert { kind: Conversion::Pointer, operand } = self.tast[pointer].kind
        {
            pointer = operand;
        }
        self.target_of(pointer)
    }

    fn intrinsic(&mut self, name: &str, args: &[ExprId]) -> Option<Value> {
        let value = match (name, args) {
            ("malloc" | "malloc_zeroed", &[size, align]) => {
                let (size, align) = (self.word_sized(size), self.word_sized(align));
                self.allocate_block(Allocator::Malloc, size, align, name == "malloc_zeroed")
            }
            ("permanent", &[size]) => {
                let size = self.word_sized(size);
                let block =
                    self.allocate_block(Allocator::RUNTIME, size, Operand::Const(16), false);
                self.builder.emit(Op::Disown(block));
                block
            }
            ("acquire", &[kind, size]) => {
                let (allocator, size) = (self.resource(kind)?, self.word_sized(size));
                self.allocate_block(allocator, size, Operand::Const(16), false)
            }
            ("block_size", &[pointer]) => {
                let (pointer, allocator) = (self.word_sized(pointer), Allocator::Malloc);
                self.builder.define(self.word, |dest| Op::BlockSize { dest, pointer, allocator })
            }
            ("copy" | "copy_apart", &[to, from, length]) => {
                let (to, from) = (self.bytes_at(to), self.bytes_at(from));
                let length = self.word_sized(length);
                self.builder.emit(Op::Copy { to: to.clone(), from: from.clone(), length });
                let left = self.pointer_to(&to);
                if name == "copy_apart" {
                    let right = self.pointer_to(&from);
                    self.builder.emit(Op::AssertApart { left, right, length });
                }
                left
            }
            ("fill", &[to, byte, length]) => {
                let (to, byte, length) =
                    (self.bytes_at(to), self.sized(byte, 1), self.word_sized(length));
                self.builder.emit(Op::Fill { to: to.clone(), byte, length });
                self.pointer_to(&to)
            }
            ("is_called", &[name]) => {
                Operand::Const(self.linker.mentions_any(&[&self.literal(name)?]).into())
            }
            ("input", []) => self.builder.define(4, |dest| Op::Input { dest }),
            ("input_size", []) => self.builder.define(self.word, |dest| Op::Input { dest }),
            ("unknown", []) => self.unknown(4, &[]),
            ("unknown_wide", []) => self.unknown(8, &[]),
            ("set_errno", &[value]) => {
                if self.linker.observes_errno {
                    let value = self.sized(value, 4);
                    let callee = self.linker.model("__shapecheck_store_errno");
                    self.builder.call(None, callee, vec![value], None);
                }
                return Some(Value::Void);
            }
            _ => return self.effect(name, args).map(|()| Value::Void),
        };
        Some(Value::Scalar(value))
    }

    fn resource(&self, kind: ExprId) -> Option<Allocator> {
        match self.unit.evaluator().integer(kind) {
            Ok(kind) => u8::try_from(kind).ok().map(resource_allocator),
            Err(_) => None,
        }
    }

    fn effect(&mut self, name: &str, args: &[ExprId]) -> Option<()> {
        let op = match (name, args) {
            ("free", &[pointer]) => Op::Free {
                pointer: self.word_sized(pointer),
                allocator: Allocator::Malloc,
                layout: None,
            },
            ("release", &[kind, pointer]) => {
                let allocator = self.resource(kind)?;
                Op::Free { pointer: self.word_sized(pointer), allocator, layout: None }
            }
            ("discard", &[pointer]) => Op::Free {
                pointer: self.word_sized(pointer),
                allocator: Allocator::RUNTIME,
                layout: None,
            },
            ("approximate", []) => Op::Approximate,
            ("assumption", &[text]) => Op::Assumption(self.literal(text)?.into()),
            ("touch", &[at, length]) => {
                Op::Touch { at: self.bytes_at(at), length: self.word_sized(length) }
            }
            ("forget", &[at, length]) => {
                let (to, length) = (self.bytes_at(at), self.word_sized(length));
                Op::Fill { to, byte: Operand::Uninit, length }
            }
            ("assert_apart", &[left, right, length]) => {
                let [left, right, length] = [left, right, length].map(|it| self.word_sized(it));
                Op::AssertApart { left, right, length }
            }
            // SV-COMP counts what is lost by the time of an `abort`.
            ("excuse_leaks", []) if self.linker.options.sv_comp => return Some(()),
            ("excuse_leaks", []) => Op::ExcuseLeaks,
            ("assume", &[condition]) => Op::Assume(self.sized(condition, 1)),
            ("assert_init", &[value]) => Op::AssertInit { value: self.sized(value, 8), size: 8 },
            _ => return self.ending(name, args),
        };
        self.builder.emit(op);
        Some(())
    }

    fn ending(&mut self, name: &str, args: &[ExprId]) -> Option<()> {
        match (name, args) {
            ("assertion_fails", &[condition]) if !self.linker.options.sv_comp => {
                let message = match self.literal(condition) {
                    Some(condition) => format!("the assertion `{condition}` fails"),
                    None => "an assertion fails".into(),
                };
                self.fail(Code::AssertionFailure, message);
            }
            ("out_of_bounds", &[message]) => self.fail(Code::OutOfBounds, self.literal(message)?),
            ("halt" | "assertion_fails", _) => self.builder.terminate(Terminator::Halt),
            ("unsupported", &[reason]) => {
                self.builder.terminate(Terminator::Unsupported(self.literal(reason)?.into()));
            }
            _ => return None,
        }
        Some(())
    }

    /// Branches on a call of one of the models' choices. Gives `None` for any other condition.
    pub fn branch_on_choice(&mut self, cond: ExprId, yes: BlockId, no: BlockId) -> Option<()> {
        let ExprKind::Call { callee, args } = self.tast[cond].kind else { return None };
        let function =
            self.unit.named_function(callee).filter(|_| self.linker.is_model(self.unit_id))?;
        let (options, mut yes) = (self.linker.options, yes);
        let kind = match (self.unit.name(function), &self.tast[args]) {
            ("__shapecheck_repeat", []) => ChoiceKind::Repeat,
            ("__shapecheck_is_proof", []) => ChoiceKind::Model,
            ("__shapecheck_fails", []) => ChoiceKind::Failure,
            ("__shapecheck_allocation_fails", &[must_fail]) => {
                let [forced, free, fails] = [(); 3].map(|()| self.builder.block());
                self.branch_on(must_fail, forced, free);
                self.builder.switch_to(fails);
                self.builder.emit(Op::OutOfMemory);
                self.builder.jump(std::mem::replace(&mut yes, fails));
                self.builder.switch_to(forced);
                let succeeds = options.assume_malloc_succeeds || options.sv_comp;
                if succeeds {
                    self.builder.emit(Op::Assume(Operand::Const(0)));
                }
                self.builder.terminate(if succeeds {
                    Terminator::Halt
                } else {
                    Terminator::Jump(yes)
                });
                self.builder.switch_to(free);
                if succeeds {
                    self.builder.jump(no);
                    return Some(());
                }
                ChoiceKind::Failure
            }
            _ => return None,
        };
        if kind == ChoiceKind::Failure && self.linker.observes_errno {
            let callee = self.linker.model("__shapecheck_disturb_errno");
            self.builder.call(None, callee, Vec::new(), None);
        }
        self.builder.terminate(Terminator::Choice { kind, targets: vec![no, yes] });
        Some(())
    }

    /// Under SV-COMP's rules, `(T *)malloc(size)`, with any value in each integer of each `T`.
    pub fn filled_allocation(&mut self, call: ExprId, pointer: TypeId) -> Option<Operand> {
        let ExprKind::Call { callee, args } = self.tast[call].kind else { return None };
        let element = self.unit.pointee(pointer).filter(|_| self.linker.options.sv_comp)?;
        (!self.evaluated.contains_key(&call)).then_some(())?;
        let model = self.linker.definition(self.item(self.unit.named_function(callee)?))?;
        let is_malloc = self.linker.is_model(model.unit)
            && self.linker.units[model.unit].name(model.decl) == "malloc"
            && matches!(self.unit.number(self.ty(call)), Some((Number::Integer { .. }, size)) if size == self.word);
        let (&[size], true, Some(_)) = (&self.tast[args], is_malloc, self.unit.size(element))
        else {
            return None;
        };
        let length = self.word_sized(size);
        let (dest, malloc) = (self.builder.register(self.word), self.linker.model("malloc"));
        self.at(call, |this| this.builder.call(Some(dest), malloc, vec![length], None));
        let mut block = Address::new(dest, 0);
        block.access.pointee = Some(self.linker.ir_type(self.unit_id, element));
        self.fill_elements(block, element, length);
        Some(dest.into())
    }
}

/// What a format does with each argument, unless it needs the whole model.
fn format_uses(format: &str, long: u8, word: u8) -> Option<Vec<FormatUse>> {
    let mut uses = Vec::new();
    let mut rest = format.split('\0').next()?;
    while let Some((_, directive)) = rest.split_once('%') {
        let end = directive.find(|c: char| !"-+ #.*0123456789hlzjt".contains(c))?;
        let (modifiers, conversion) = (&directive[..end], directive[end..].chars().next()?);
        uses.extend(modifiers.matches('*').map(|_| FormatUse::Integer(4)));
        let size = match modifiers.trim_start_matches(|c: char| !c.is_ascii_alphabetic()) {
            "" | "h" | "hh" => 4,
            "l" => long,
            "ll" | "j" => 8,
            "z" | "t" => word,
            _ => return None,
        };
        match conversion {
            '%' if modifiers.is_empty() => {}
            's' if !modifiers.contains(['.', 'l']) => uses.push(FormatUse::String),
            'c' => uses.push(FormatUse::Integer(4)),
            'p' => uses.push(FormatUse::Integer(word)),
            _ if "diuoxX".contains(conversion) => uses.push(FormatUse::Integer(size)),
            _ if "aAeEfFgG".contains(conversion) => uses.push(FormatUse::Float),
            _ => return None,
        }
        rest = &directive[end + 1..];
    }
    Some(uses)
}
