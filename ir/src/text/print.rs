//! Prints programs and functions.

use std::fmt::{self, Display, Formatter, Result, from_fn};

use rustc_hash::FxHashMap;

use super::words::{self, spelling};
use crate::{
    Address, Allocator, Body, Contents, FunctionId, Global, Language, ListQuery, Obligation, Op,
    Operand, Origin, Program, Reg, Role, Terminator, TypeKind,
};

impl Display for Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let printer = Printer::new(self);
        writeln!(out, "target pointer {}", self.target.pointer_size)?;
        printer.types(out)?;
        for (id, global) in &self.globals {
            write!(out, "global {}", printer.operand(Operand::Global(id)))?;
            printer.global(out, global)?;
        }
        for root in &self.roots {
            let function = printer.operand(Operand::Function(root.function));
            write!(out, "root {function} {}", quoted(&root.name))?;
            root.trusts.iter().try_for_each(|trusted| write!(out, " trusts {trusted}"))?;
            writeln!(out, "{}", flag(" internal", root.is_internal))?;
            root.obligations.iter().try_for_each(|it| printer.obligation(out, it))?;
        }
        for id in self.functions.keys() {
            writeln!(out)?;
            printer.function(out, id)?;
        }
        writeln!(out)?;
        printer.sources(out)
    }
}

impl Program {
    /// One function in the text form, without the tables that it refers to.
    pub fn display_function(&self, function: FunctionId) -> impl Display + '_ {
        from_fn(move |out| Printer::new(self).function(out, function))
    }
}

struct Printer<'a> {
    program: &'a Program,
    /// How many functions and globals have each name.
    namesakes: FxHashMap<&'a str, u32>,
}

impl<'a> Printer<'a> {
    fn new(program: &'a Program) -> Printer<'a> {
        let mut namesakes = FxHashMap::default();
        let functions = program.functions.values().map(|function| &*function.name);
        for name in functions.chain(program.globals.values().map(|global| &*global.name)) {
            *namesakes.entry(name).or_default() += 1;
        }
        Printer { program, namesakes }
    }

    fn obligation(&self, out: &mut Formatter<'_>, obligation: &Obligation) -> Result {
        let Obligation { function, source, start, establishes, .. } = obligation;
        write!(out, "obligation {} {source}", self.operand(Operand::Function(*function)))?;
        write!(out, "{}", flag(" calls", obligation.calls_source))?;
        write!(out, "{}", optional(" from ", start.as_deref().map(quoted)))?;
        write!(out, "{}", flag(" reads", obligation.only_reads))?;
        establishes.iter().try_for_each(|name| write!(out, " establishes {}", quoted(name)))?;
        write!(out, "{}", flag(" returns", obligation.may_return))?;
        writeln!(out, "{}", flag(" guessed", obligation.is_guessed))
    }

    fn types(&self, out: &mut Formatter<'_>) -> Result {
        for (id, ty) in &self.program.types {
            write!(out, "type {id} {} size {} ", quoted(&ty.name), ty.size)?;
            match &ty.kind {
                TypeKind::Scalar => writeln!(out, "scalar")?,
                TypeKind::Pointer => writeln!(out, "pointer")?,
                TypeKind::Opaque => writeln!(out, "opaque")?,
                TypeKind::Array { element, count } => writeln!(out, "array {element} * {count}")?,
                TypeKind::Record(fields) => {
                    let fields = fields.iter().map(|field| {
                        format!("{}: {} at {}", quoted(&field.name), field.ty, field.offset)
                    });
                    writeln!(out, "record({})", list(fields))?;
                }
            }
        }
        Ok(())
    }

    fn sources(&self, out: &mut Formatter<'_>) -> Result {
        for (id, file) in &self.program.files {
            let origin = if file.origin == Origin::User { "user" } else { "library" };
            writeln!(out, "file {id} {origin} {}", quoted(&file.path.to_string_lossy()))?;
        }
        for (id, source) in &self.program.source_functions {
            let language = if source.language == Language::C { "c" } else { "rust" };
            writeln!(
                out,
                "source {id} {language} {} {}{}{}{}",
                quoted(&source.name),
                source.span,
                flag(" checked", source.checked),
                flag(" exported", source.exported),
                optional(" gap ", source.gap.as_deref().map(quoted)),
            )?;
        }
        for (id, span) in &self.program.spans {
            let (start, end) = (span.start, span.end);
            write!(out, "span {id} {} {}:{}", span.file, start.line, start.column)?;
            write!(out, "-{}:{}{}", end.line, end.column, optional(" in ", span.function))?;
            writeln!(out, "{}", optional(" inlined ", span.inlined_at))?;
        }
        Ok(())
    }

    fn global(&self, out: &mut Formatter<'_>, global: &Global) -> Result {
        write!(out, "{}", optional(" symbol ", global.symbol.as_deref().map(quoted)))?;
        write!(out, " size {} align {}", global.size, global.align)?;
        write!(out, "{}", flag(" read_only", global.read_only))?;
        match &global.contents {
            Contents::Unknown(reason) => write!(out, " unknown {}", quoted(reason))?,
            Contents::Computed(function) => {
                write!(out, " computed {}", self.operand(Operand::Function(*function)))?;
            }
            Contents::Data { bytes, pointers, uninit } => {
                if !bytes.is_empty() {
                    write!(out, " bytes ")?;
                    bytes.iter().try_for_each(|byte| write!(out, "{byte:02x}"))?;
                }
                for &(offset, target, addend) in pointers {
                    write!(out, " pointer {offset} = {}{addend:+}", self.operand(target))?;
                }
                for range in uninit {
                    write!(out, " uninit {}..{}", range.start, range.end)?;
                }
            }
        }
        writeln!(out)
    }

    fn function(&self, out: &mut Formatter<'_>, id: FunctionId) -> Result {
        let function = &self.program.functions[id];
        write!(out, "fn {}", self.operand(Operand::Function(id)))?;
        write!(out, "{}", optional(" symbol ", function.symbol.as_deref().map(quoted)))?;
        write!(out, "{}", optional(" signature ", function.signature.as_deref().map(quoted)))?;
        write!(out, "{}", optional(" source ", function.source))?;
        match &function.role {
            Role::Ordinary => {}
            Role::Operation(name) => write!(out, " operation {}", quoted(name))?,
            Role::Sequence => write!(out, " sequence")?,
            Role::Produce { invariant, frozen } => {
                write!(out, " produce {}{}", quoted(invariant), flag(" frozen", *frozen))?
            }
            Role::Least(invariant) => write!(out, " least {}", quoted(invariant))?,
            Role::Consume(invariant) => write!(out, " consume {}", quoted(invariant))?,
            Role::Checker => write!(out, " checker")?,
            Role::Definition => write!(out, " definition")?,
            Role::Caller { guesses: false } => write!(out, " caller")?,
            Role::Caller { guesses: true } => write!(out, " caller guesses")?,
        }
        let Some(body) = &function.body else { return writeln!(out) };
        let params = list(body.params.iter().map(|&param| sized(body, param)));
        writeln!(out, " ({params}){} {{", optional(" -> ", body.result))?;
        let registers: Vec<_> = body.registers.iter().collect();
        for row in registers.chunks(12) {
            let row = row.iter().map(|&(reg, register)| {
                let variable = optional(" ", register.variable.as_deref().map(quoted));
                format!("{}{variable}", sized(body, reg))
            });
            writeln!(out, "    regs {}", list(row))?;
        }
        for (id, slot) in &body.slots {
            let variable = optional(" ", slot.variable.as_deref().map(quoted));
            writeln!(out, "    slot {id}: {} align {}{variable}", slot.ty, slot.align)?;
        }
        for (id, block) in &body.blocks {
            writeln!(out, "  {id}:")?;
            for inst in &block.insts {
                writeln!(out, "    {:<52} !{}", self.op(body, &inst.op), inst.span)?;
            }
            writeln!(out, "    {:<52} !{}", self.terminator(body, &block.terminator), block.span)?;
        }
        writeln!(out, "}}")
    }

    fn op(&self, body: &Body, op: &Op) -> String {
        let v = |operand: &Operand| self.operand(*operand);
        let at = |address| self.address(address);
        let set = |dest: &Reg, value: fmt::Arguments| format!("{} = {value}", sized(body, *dest));
        match op {
            Op::Assign { dest, value } => set(dest, format_args!("{}", v(value))),
            Op::Unary { dest, op, size, value } => {
                set(dest, format_args!("{}.{size} {}", spelling(words::UNARY, op), v(value)))
            }
            Op::Binary { dest, op, left, right } => {
                set(dest, format_args!("{} {}, {}", spelling(words::BINARY, op), v(left), v(right)))
            }
            Op::Compare { dest, op, size, left, right } => {
                let word = spelling(words::COMPARISONS, op);
                set(dest, format_args!("{word}.{size} {}, {}", v(left), v(right)))
            }
            Op::Input { dest } => set(dest, format_args!("input")),
            Op::Unknown { dest } => set(dest, format_args!("unknown")),
            Op::Load { dest, from } => set(dest, format_args!("load {}", at(from))),
            Op::Store { to, size, value } => format!("store.{size} {}, {}", at(to), v(value)),
            Op::Copy { to, from, length } => {
                format!("copy {}, {}, {}", at(to), at(from), v(length))
            }
            Op::Fill { to, byte, length } => format!("fill {}, {}, {}", at(to), v(byte), v(length)),
            Op::Touch { at: address, length } => format!("touch {}, {}", at(address), v(length)),
            Op::AssertAligned { at: address, align } => {
                format!("assert_aligned {}, {align}", at(address))
            }
            Op::AssertSignature { callee, signature } => {
                format!("assert_signature {} {}", v(callee), quoted(signature))
            }
            Op::AssertWithin { from, count, signed, stride } => {
                let sign = if *signed { " signed" } else { "" };
                format!("assert_within {}, {}{sign} by {stride:+}", at(from), v(count))
            }
            Op::Claim { at: address, length } => format!("claim {}, {}", at(address), v(length)),
            Op::Withhold { at: address, length } => {
                format!("withhold {}, {}", at(address), v(length))
            }
            Op::AssumeText { at: address, length } => {
                format!("assume_text {}, {}", at(address), v(length))
            }
            Op::IsText { dest, at: address, length } => {
                format!("{dest} = is_text {}, {}", at(address), v(length))
            }
            Op::Refute { at: address } => format!("refute {}", at(address)),
            Op::Enter(slot) => format!("enter {slot}"),
            Op::Leave(slot) => format!("leave {slot}"),
            Op::Alloc { dest, allocator, size, align, zeroed } => {
                let (from, zeroed) = (allocator_name(*allocator), flag(" zeroed", *zeroed));
                set(dest, format_args!("alloc {from} {} align {}{zeroed}", v(size), v(align)))
            }
            Op::Free { pointer, allocator, layout } => {
                let layout =
                    layout.map(|(size, align)| format!("{} align {}", v(&size), v(&align)));
                let layout = optional(" size ", layout);
                format!("free {} {}{layout}", allocator_name(*allocator), v(pointer))
            }
            Op::BlockSize { dest, pointer, allocator } => {
                set(dest, format_args!("block_size {} {}", allocator_name(*allocator), v(pointer)))
            }
            Op::List { dest, query: ListQuery::Length, first } => {
                set(dest, format_args!("list_length {}", v(first)))
            }
            Op::List { dest, query: ListQuery::Holds(block), first } => {
                set(dest, format_args!("list_holds {}, {}", v(first), v(block)))
            }
            Op::List { dest, query: ListQuery::Pick, first } => {
                set(dest, format_args!("list_pick {}", v(first)))
            }
            Op::Assume(condition) => format!("assume {}", v(condition)),
            Op::Assert { condition, code, message } => {
                format!("assert {}, \"{code}\", {}", v(condition), quoted(message))
            }
            Op::AssertInit { value, size } => format!("assert_init.{size} {}", v(value)),
            Op::ExcuseLeaks => "excuse_leaks".into(),
            Op::OutOfMemory => "out_of_memory".into(),
            Op::Disown(pointer) => format!("disown {}", v(pointer)),
            Op::RequireSeparate { left, right, reason } => {
                format!("require_separate {}, {}, {}", v(left), v(right), quoted(reason))
            }
            Op::AssertApart { left, right, length } => {
                format!("assert_apart {}, {}, {}", v(left), v(right), v(length))
            }
            Op::AssertUnaliased([left, right]) => {
                format!(
                    "assert_unaliased {}",
                    list([left.0, left.1, right.0, right.1].iter().map(v))
                )
            }
            Op::Share { pointer, is_lent: true } => format!("share {}", v(pointer)),
            Op::Share { pointer, is_lent: false } => format!("unshare {}", v(pointer)),
            Op::Expire(pointer) => format!("expire {}", v(pointer)),
            Op::Prolong => "prolong".into(),
            Op::Returned => "returned".into(),
            Op::Approximate => "approximate".into(),
            Op::BeginContract => "begin_contract".into(),
            Op::EndContract { condition, subject } => {
                format!("end_contract {} {}", quoted(subject), v(condition))
            }
            Op::Assumption(text) => format!("assumption {}", quoted(text)),
            Op::Narrate { text, values } => {
                format!("narrate {}({})", quoted(text), list(values.iter().map(v)))
            }
        }
    }

    fn terminator(&self, body: &Body, terminator: &Terminator) -> String {
        let v = |operand: &Operand| self.operand(*operand);
        match terminator {
            Terminator::Jump(target) => format!("jump {target}"),
            Terminator::Switch { value, size, cases, default } => match cases[..] {
                [(0, zero)] => format!("if.{size} {} then {default} else {zero}", v(value)),
                _ => {
                    let cases = list(cases.iter().map(|(case, to)| format!("{case}: {to}")));
                    format!("switch.{size} {} ({cases}) else {default}", v(value))
                }
            },
            Terminator::Choice { kind, targets } => {
                format!("choice {} {}", spelling(words::CHOICES, kind), list(targets.iter()))
            }
            Terminator::Call { dest, callee, args, next, unwind } => {
                let dest = dest.map(|dest| format!("{} = ", sized(body, dest))).unwrap_or_default();
                let (args, unwind) = (list(args.iter().map(v)), optional(" unwind ", *unwind));
                format!("{dest}call {}({args}) then {next}{unwind}", v(callee))
            }
            Terminator::Return(value) => format!("return{}", optional(" ", value.as_ref().map(v))),
            Terminator::Unwind => "unwind".into(),
            Terminator::Halt => "halt".into(),
            Terminator::Unsupported(reason) => format!("unsupported {}", quoted(reason)),
        }
    }

    fn address(&self, address: &Address) -> String {
        let access = &address.access;
        format!(
            "[{}{}{}{}{}{}]",
            self.operand(address.base),
            optional("", (address.offset != 0).then(|| format!("{:+}", address.offset))),
            optional(" via ", access.pointer.as_deref().map(quoted)),
            optional(" as ", access.pointee),
            optional(" at ", (access.offset != 0).then_some(access.offset)),
            [flag(" moved", access.is_moved), flag(" pinned", access.is_pinned)].concat(),
        )
    }

    fn operand(&self, operand: Operand) -> String {
        let program = self.program;
        match operand {
            Operand::Reg(reg) => reg.to_string(),
            Operand::Const(value) if value > 0xffff => format!("{value:#x}"),
            Operand::Const(value) => value.to_string(),
            Operand::Uninit => "uninit".into(),
            Operand::Slot(slot) => format!("&{slot}"),
            Operand::Global(id) => {
                let name = program.globals.get(id).map(|global| &*global.name);
                self.label(name, program.functions.len() + id.as_u32() as usize)
            }
            Operand::Function(id) => {
                let name = program.functions.get(id).map(|function| &*function.name);
                self.label(name, id.as_u32() as usize)
            }
        }
    }

    fn label(&self, name: Option<&str>, number: usize) -> String {
        let name = name.unwrap_or("<out of range>");
        let number = optional("#", (self.namesakes.get(name) != Some(&1)).then_some(number));
        match !name.is_empty() && name.chars().all(words::is_word_char) {
            true => format!("@{name}{number}"),
            false => format!("@{}{number}", quoted(name)),
        }
    }
}

fn sized(body: &Body, reg: Reg) -> String {
    format!("{reg}{}", optional(":", body.registers.get(reg).map(|register| register.size)))
}

fn allocator_name(allocator: Allocator) -> String {
    match allocator {
        Allocator::Custom(number) => format!("custom {number}"),
        named => spelling(words::ALLOCATORS, &named).into(),
    }
}

fn quoted(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", text.replace('\n', "\\n").replace('\r', "\\r"))
}

fn optional(prefix: &str, value: Option<impl Display>) -> String {
    value.map(|value| format!("{prefix}{value}")).unwrap_or_default()
}

fn flag(word: &str, is_set: bool) -> &str {
    if is_set { word } else { "" }
}

fn list(items: impl Iterator<Item = impl Display>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
