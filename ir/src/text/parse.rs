//! Parses a program: its tables first, so that bodies may refer to anything in the text.

use rustc_hash::FxHashMap;

use super::line::{Line, ParseError, Result};
use super::parse_body::parse_body;
use crate::{
    Contents, Field, FileId, FunctionId, Global, Language, Obligation, Operand, Origin, Position,
    Program, Role, Root, SourceFunction, SourceFunctionId, Span, SpanId, Target, Text, Type,
    TypeId, TypeKind,
};

/// Reads the text form. The result has not been through [`crate::verify`].
pub fn parse(text: &str) -> std::result::Result<Program, ParseError> {
    let lines = (1..).zip(text.lines()).map(|(number, text)| Line::new(number, text));
    let mut lines = lines.filter(|line| !line.is_empty());
    let mut parser = Parser {
        program: Program::new(Target { pointer_size: 8 }),
        labels: FxHashMap::default(),
        types: FxHashMap::default(),
    };
    let mut deferred = Vec::new();
    while let Some(mut line) = lines.next() {
        match line.word()? {
            "fn" => {
                let (function, checked) = parser.declare_function(&mut line)?;
                let mut body = Vec::new();
                while !line.is_empty() {
                    let Some(mut next) = lines.next() else { return line.error("expected `}`") };
                    if next.eat("}") {
                        next.end()?;
                        break;
                    }
                    body.push(next);
                }
                deferred.push((line, Deferred::Function { function, checked, body }));
            }
            "global" => {
                let global = parser.declare_global(&mut line)?;
                deferred.push((line, Deferred::Global(global)));
            }
            "obligation" => deferred.push((line, Deferred::Obligation)),
            "root" => deferred.push((line, Deferred::Root)),
            table => {
                parser.table_entry(table, &mut line)?;
                line.end()?;
            }
        }
    }
    for (mut line, item) in deferred {
        parser.define(&mut line, item)?;
        line.end()?;
    }
    Ok(parser.program)
}

/// The part of an item that may refer to later items.
enum Deferred<'a> {
    Function {
        function: FunctionId,
        checked: bool,
        body: Vec<Line<'a>>,
    },
    Global(crate::GlobalId),
    Root,
    /// Of the root before it.
    Obligation,
}

pub struct Parser<'a> {
    pub program: Program,
    labels: FxHashMap<(Text, Option<u32>), Operand>,
    types: FxHashMap<&'a str, TypeId>,
}

impl<'a> Parser<'a> {
    fn table_entry(&mut self, table: &str, line: &mut Line<'a>) -> Result<()> {
        let (written, added) = match table {
            "target" => {
                line.expect("pointer")?;
                self.program.target.pointer_size = line.number()?;
                return Ok(());
            }
            "type" => return self.declare_type(line),
            "file" => {
                let id = line.id("file")?;
                let origin = match line.eat("user") {
                    true => Origin::User,
                    false => line.expect("library").map(|()| Origin::Library)?,
                };
                (id, self.program.add_file(&*line.string()?, origin).as_u32())
            }
            "span" => {
                let id = line.id("span")?;
                let file = FileId::from_u32(line.id("file")?);
                let start = position(line)?;
                line.expect("-")?;
                let end = position(line)?;
                let function = line.after("in", source_id)?;
                let inlined_at = line.after("inlined", span_id)?;
                let span = Span { file, start, end, function, inlined_at };
                (id, self.program.add_span(span).as_u32())
            }
            "source" => {
                let id = line.id("src")?;
                let language = match line.eat("c") {
                    true => Language::C,
                    false => line.expect("rust").map(|()| Language::Rust)?,
                };
                let source = SourceFunction {
                    language,
                    name: line.string()?,
                    span: span_id(line)?,
                    checked: line.eat("checked"),
                    exported: line.eat("exported"),
                    gap: line.after("gap", Line::string)?,
                };
                (id, self.program.source_functions.push(source).as_u32())
            }
            other => return line.error(format!("unknown item `{other}`")),
        };
        if written != added {
            return line.error(format!("each {table} must be distinct, and numbered in order"));
        }
        Ok(())
    }

    fn declare_type(&mut self, line: &mut Line<'a>) -> Result<()> {
        let label = line.word()?;
        let name = line.optional_string()?.unwrap_or_else(|| label.into());
        line.expect("size")?;
        let size = line.number()?;
        let kind = match line.word()? {
            "scalar" => TypeKind::Scalar,
            "pointer" => TypeKind::Pointer,
            "opaque" => TypeKind::Opaque,
            "array" => {
                let element = self.ty(line)?;
                line.expect("*")?;
                TypeKind::Array { element, count: line.number()? }
            }
            "record" => {
                line.expect("(")?;
                let mut fields = Vec::new();
                while !line.eat(")") {
                    let (name, _) = line.label()?;
                    line.expect(":")?;
                    let ty = self.ty(line)?;
                    line.expect("at")?;
                    fields.push(Field { name, ty, offset: line.number()? });
                }
                TypeKind::Record(fields)
            }
            other => return line.error(format!("unknown kind of type `{other}`")),
        };
        self.types.insert(label, self.program.add_type(Type { name, size, kind }));
        Ok(())
    }

    /// A declared type, `ptr`, or a size.
    pub fn ty(&mut self, line: &mut Line<'a>) -> Result<TypeId> {
        let (name, size, kind) = if line.at_number() {
            let size: u64 = line.number()?;
            let is_scalar = size.is_power_of_two() && size <= 8;
            let kind = if is_scalar { TypeKind::Scalar } else { TypeKind::Opaque };
            (format!("{size} bytes").into(), size, kind)
        } else if line.eat("ptr") {
            ("pointer".into(), self.program.target.pointer_size.into(), TypeKind::Pointer)
        } else {
            let label = line.word()?;
            let ty = self.types.get(label).copied();
            return ty.map_or_else(|| line.error(format!("unknown type `{label}`")), Ok);
        };
        Ok(self.program.add_type(Type { name, size, kind }))
    }

    fn declare_function(&mut self, line: &mut Line<'a>) -> Result<(FunctionId, bool)> {
        line.expect("@")?;
        let label = line.label()?;
        let count = self.program.functions.len();
        let id = match line.after("symbol", Line::string)? {
            Some(symbol) => self.program.function_for_symbol(&symbol),
            None => self.program.declare_function(""),
        };
        if self.program.functions.len() == count {
            return line.error("two functions have this symbol");
        }
        let function = &mut self.program.functions[id];
        function.name = label.0.clone();
        function.signature = line.after("signature", Line::string)?;
        function.source = line.after("source", source_id)?;
        let checked = line.eat("checked");
        if let Some(name) = line.after("operation", Line::string)? {
            function.role = Role::Operation(name);
        } else if line.eat("sequence") {
            function.role = Role::Sequence;
        } else if let Some(invariant) = line.after("produce", Line::string)? {
            function.role = Role::Produce { invariant, frozen: line.eat("frozen") };
        } else if let Some(invariant) = line.after("consume", Line::string)? {
            function.role = Role::Consume(invariant);
        } else if let Some(invariant) = line.after("least", Line::string)? {
            function.role = Role::Least(invariant);
        } else if line.eat("checker") {
            function.role = Role::Checker;
        } else if line.eat("definition") {
            function.role = Role::Definition;
        } else if line.eat("caller") {
            function.role = Role::Caller { guesses: line.eat("guesses") };
        }
        self.add_label(line, label, Operand::Function(id))?;
        Ok((id, checked))
    }

    fn declare_global(&mut self, line: &mut Line<'a>) -> Result<crate::GlobalId> {
        line.expect("@")?;
        let label = line.label()?;
        let symbol = line.after("symbol", Line::string)?;
        line.expect("size")?;
        let global = Global {
            name: label.0.clone(),
            symbol: symbol.clone(),
            size: line.number()?,
            align: line.after("align", Line::number)?.unwrap_or(8),
            read_only: line.eat("read_only"),
            contents: Contents::Unknown("".into()),
        };
        let count = self.program.globals.len();
        let id = match symbol {
            Some(symbol) => self.program.global_for_symbol(&symbol),
            None => self.program.globals.push(global.clone()),
        };
        if self.program.globals.len() == count {
            return line.error("two globals have this symbol");
        }
        self.program.globals[id] = global;
        self.add_label(line, label, Operand::Global(id))?;
        Ok(id)
    }

    fn add_label(&mut self, line: &Line, label: (Text, Option<u32>), item: Operand) -> Result<()> {
        match self.labels.insert(label.clone(), item) {
            Some(_) => line.error(format!("`@{}` is defined twice", label.0)),
            None => Ok(()),
        }
    }

    /// The function or global that follows `@`.
    pub fn item(&self, line: &mut Line) -> Result<Operand> {
        let label = line.label()?;
        let item = self.labels.get(&label).copied();
        item.map_or_else(|| line.error(format!("`@{}` is not defined", label.0)), Ok)
    }

    fn function(&self, line: &mut Line) -> Result<FunctionId> {
        line.expect("@")?;
        match self.item(line)? {
            Operand::Function(function) => Ok(function),
            _ => line.error("expected a function, found a global"),
        }
    }

    fn define(&mut self, line: &mut Line<'a>, item: Deferred<'a>) -> Result<()> {
        match item {
            Deferred::Global(id) => self.program.globals[id].contents = self.contents(line)?,
            Deferred::Root => {
                let function = self.function(line)?;
                let name = line.optional_string()?;
                let name = name.unwrap_or_else(|| self.program.functions[function].name.clone());
                let mut trusts = Vec::new();
                while line.eat("trusts") {
                    trusts.push(source_id(line)?);
                }
                let is_internal = line.eat("internal");
                self.program.roots.push(Root { trusts, is_internal, ..Root::new(name, function) });
            }
            Deferred::Obligation => {
                let (function, source) = (self.function(line)?, source_id(line)?);
                let calls_source = line.eat("calls");
                let (start, only_reads) = (line.after("from", Line::string)?, line.eat("reads"));
                let mut establishes = Vec::new();
                while let Some(name) = line.after("establishes", Line::string)? {
                    establishes.push(name);
                }
                let (may_return, is_guessed) = (line.eat("returns"), line.eat("guessed"));
                let Some(root) = self.program.roots.last_mut() else {
                    return line.error("an obligation comes after its root");
                };
                root.obligations.push(Obligation {
                    function,
                    source,
                    calls_source,
                    start,
                    only_reads,
                    establishes,
                    may_return,
                    is_guessed,
                });
            }
            Deferred::Function { function, checked, body } => {
                if checked {
                    let id = self.program.source_functions.next_key();
                    let span = self.span_of_line(line, Some(id));
                    self.program.source_functions.push(SourceFunction {
                        name: self.program.functions[function].name.clone(),
                        language: Language::C,
                        span,
                        checked,
                        exported: false,
                        gap: None,
                    });
                    self.program.functions[function].source = Some(id);
                }
                if !line.is_empty() {
                    let source = self.program.functions[function].source;
                    let body = parse_body(self, source, line, &body)?;
                    self.program.functions[function].body = Some(body);
                }
            }
        }
        Ok(())
    }

    fn contents(&self, line: &mut Line) -> Result<Contents> {
        if let Some(reason) = line.after("unknown", Line::string)? {
            return Ok(Contents::Unknown(reason));
        }
        if line.eat("computed") {
            return Ok(Contents::Computed(self.function(line)?));
        }
        let digits = line.after("bytes", Line::word)?.unwrap_or_default();
        let byte = |index| u8::from_str_radix(digits.get(index..index + 2)?, 16).ok();
        let Some(bytes) = (0..digits.len()).step_by(2).map(byte).collect() else {
            return line.error("expected pairs of hexadecimal digits");
        };
        let (mut pointers, mut uninit) = (Vec::new(), Vec::new());
        while let Some(offset) = line.after("pointer", Line::number)? {
            line.expect("=")?;
            line.expect("@")?;
            pointers.push((offset, self.item(line)?, line.offset()?));
        }
        while let Some(start) = line.after("uninit", Line::number)? {
            line.expect("..")?;
            uninit.push(start..line.number()?);
        }
        Ok(Contents::Data { bytes, pointers, uninit })
    }

    /// The span of something that names none: its own line of the text.
    pub fn span_of_line(&mut self, line: &Line, function: Option<SourceFunctionId>) -> SpanId {
        let file = self.program.add_file("input.ir", Origin::User);
        let [start, end] = [1, 2].map(|column| Position { line: line.number, column });
        self.program.add_span(Span { file, start, end, function, inlined_at: None })
    }
}

pub fn span_id(line: &mut Line) -> Result<SpanId> {
    line.id("span").map(SpanId::from_u32)
}

fn source_id(line: &mut Line) -> Result<SourceFunctionId> {
    line.id("src").map(SourceFunctionId::from_u32)
}

fn position(line: &mut Line) -> Result<Position> {
    let number = line.number()?;
    line.expect(":")?;
    Ok(Position { line: number, column: line.number()? })
}
