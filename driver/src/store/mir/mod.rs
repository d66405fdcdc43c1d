//! Reads one body from the MIR that rustc prints.
//!
//! Each parser gives none for text that it does not understand in full, and the statement or the
//! type around it becomes an `Unknown`.

mod borrows;
mod captures;
mod code;
mod literals;
mod paths;
mod types;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use shapecheck_ir::Text;

use super::Store;
use super::hir::{Params, Scope};
use super::index::{Index, split_span};
use crate::model::{
    BasicBlock, Body, ConstValue, Constant, DefId, LocalDecl, Operand, Place, Rvalue, Span,
    Statement, StatementKind, Terminator, TerminatorKind, Ty,
};

/// A cursor in one line of a body, and what is known of that body so far.
struct Parser<'s> {
    store: &'s Store,
    index: &'s Index<'s>,
    def: DefId,
    params: Rc<Params>,
    /// The whole dump, whose end lists the allocations.
    text: &'s str,
    rest: &'s str,
    depth: u32,
    body: Body,
    variables: Vec<captures::Variable<'s>>,
    /// The functions that the dump's comments show to be safe, as it spells them, and their types.
    safe_spellings: FxHashMap<&'s str, &'s str>,
    types: FxHashMap<&'s str, Ty>,
    /// Each file as printed, if it is one of the crate's.
    files: FxHashMap<&'s str, Option<Text>>,
}

pub fn read_body<'s>(store: &'s Store, index: &'s Index<'s>, def: DefId) -> Option<Body> {
    let key = store.key(def);
    if index.may_be_overwritten(&key.path, key.namespace) {
        return None;
    }
    let text = index.body(&key.path);
    let mut parser = Parser::new(store, index, def, text.unwrap_or(""));
    match text {
        Some(_) => parser.read_dump()?,
        None => parser.read_simple_constant(&key.path)?,
    }
    Some(parser.body)
}

impl<'s> Parser<'s> {
    fn new(store: &'s Store, index: &'s Index<'s>, def: DefId, text: &'s str) -> Parser<'s> {
        Parser {
            store,
            index,
            def,
            params: store.params(def),
            text,
            rest: "",
            depth: 0,
            body: Body::default(),
            variables: Vec::new(),
            safe_spellings: FxHashMap::default(),
            types: FxHashMap::default(),
            files: FxHashMap::default(),
        }
    }

    fn read_simple_constant(&mut self, path: &str) -> Option<()> {
        let constant = match Scope::new(self.store, self.def).constant_declaration() {
            Some((ty, Some(literal))) => Constant { ty, value: ConstValue::Scalar(literal) },
            _ => {
                self.rest = self.index.simple_constant(path)?;
                let ty = self.ty()?;
                self.expect(" = const ")?;
                self.constant(Some(&ty)).filter(|_| self.rest.is_empty())?
            }
        };
        let span = self.own_span();
        self.body.locals.push(LocalDecl {
            ty: constant.ty.clone(),
            name: None,
            span: span.clone(),
        });
        let kind = StatementKind::Assign(Place::local(0), Rvalue::Use(Operand::Const(constant)));
        self.body.blocks.push(BasicBlock {
            statements: vec![Statement { kind, span: span.clone() }],
            terminator: Terminator { kind: TerminatorKind::Return, span },
            is_cleanup: false,
        });
        Some(())
    }

    /// The span of the item that the body is, or is in.
    fn own_span(&self) -> Span {
        let mut owners = std::iter::successors(Some(self.def), |&def| self.store.parent(def))
            .filter_map(|def| self.store.owner(def));
        owners
            .next()
            .and_then(|owner| self.index.span(owner.node().field("span").head))
            .unwrap_or_else(Span::nowhere)
    }

    /// Each line of the body, and its comment.
    fn lines(&mut self) -> Vec<(&'s str, &'s str)> {
        let mut lines = Vec::new();
        for line in self.text.lines().take_while(|line| *line != "}").map(str::trim_ascii) {
            if let Some(constant) = line.strip_prefix("// + const_: Const { ty: ") {
                self.safe_spellings.extend(safe_function(constant));
            } else if !line.is_empty() && !line.starts_with(['/', '|']) {
                lines.push(split_comment(line));
            }
        }
        lines
    }

    fn read_dump(&mut self) -> Option<()> {
        let lines = self.lines();
        let code_start = lines.iter().position(|(line, _)| line.starts_with("bb0"))?;
        let (declarations, code) = lines.split_at(code_start);
        let own_span = self.own_span();
        self.read_declarations(declarations, &own_span)?;

        let mut nearest = own_span;
        for (number, block) in
            code.split(|(line, _)| *line == "}").filter(|block| !block.is_empty()).enumerate()
        {
            let [(label, _), lines @ ..] = block else { return None };
            label.strip_prefix(&format!("bb{number}"))?;
            let block = self.read_block(lines, label.contains("(cleanup)"), &mut nearest)?;
            self.body.blocks.push(block);
        }
        let count = self.body.blocks.len();
        let mut targets =
            self.body.blocks.iter().flat_map(|block| block.terminator.kind.successors());
        targets.all(|target| target < count).then_some(())
    }

    fn read_declarations(&mut self, lines: &[(&'s str, &'s str)], own_span: &Span) -> Option<()> {
        let ((header, _), lines) = lines.split_first()?;
        let mut types = FxHashMap::default();
        let mut rest =
            header.split_once("(_1: ").filter(|_| header.starts_with("fn ")).map(|(_, rest)| rest);
        while let Some(argument) = rest {
            self.body.arg_count += 1;
            let next = argument.split_once(&format!(", _{}: ", self.body.arg_count + 1));
            self.rest = next.map_or(argument, |(ty, _)| ty);
            let ty = self.ty().filter(|_| self.rest.is_empty() || self.rest.starts_with(") -> "));
            types
                .insert(self.body.arg_count, (ty.unwrap_or_else(|| unreadable_ty(argument)), None));
            rest = next.map(|(_, rest)| rest);
        }
        for (line, span) in lines {
            if let Some(declaration) = line.strip_prefix("let ") {
                let (local, ty) =
                    declaration.trim_start_matches("mut ").strip_prefix('_')?.split_once(": ")?;
                types.insert(
                    local.parse().ok()?,
                    (self.whole_ty(ty.strip_suffix(';')?), self.span(span)),
                );
            }
        }
        for local in 0..types.len() {
            let (ty, span) = types.get(&local)?.clone();
            self.body.locals.push(LocalDecl {
                ty,
                name: None,
                span: span.unwrap_or_else(|| own_span.clone()),
            });
        }
        for (line, span) in lines {
            let Some((name, place)) =
                line.strip_prefix("debug ").and_then(|line| line.split_once(" => "))
            else {
                continue;
            };
            self.rest = place;
            let (place, span) = (self.place(), self.span(span));
            self.variables.extend(place.clone().map(|place| captures::Variable {
                name,
                span: span.clone(),
                place,
            }));
            // The variables of other crates' macros mean nothing to the user.
            match place.zip(span) {
                Some((place, span)) if place.projections.is_empty() => {
                    let local = &mut self.body.locals[place.local];
                    (local.name, local.span) = (Some(name.into()), span);
                }
                Some((place, _)) => self.body.debug_places.push((name.into(), place)),
                None => {}
            }
        }
        Some(())
    }

    fn read_block(
        &mut self,
        lines: &[(&'s str, &'s str)],
        is_cleanup: bool,
        nearest: &mut Span,
    ) -> Option<BasicBlock> {
        let spans: Vec<Option<Span>> = lines.iter().map(|(_, span)| self.span(span)).collect();
        if let Some(first) = spans.iter().flatten().next() {
            *nearest = first.clone();
        }
        let mut spans = spans.into_iter().map(|span| {
            *nearest = span.unwrap_or_else(|| nearest.clone());
            nearest.clone()
        });
        let asks_for_debug_build = self.asks_for_debug_build(lines);
        let ((last, _), lines) = lines.split_last()?;
        let mut statements = Vec::new();
        for ((line, _), span) in lines.iter().zip(&mut spans) {
            if !code::does_nothing(line) {
                let kind = self
                    .line(line, Parser::statement)
                    .map(|kind| self.complete_captures(kind, &statements));
                statements
                    .push(Statement { kind: kind.unwrap_or_else(StatementKind::Unknown), span });
            }
        }
        if let Some(Statement { kind: StatementKind::Assign(_, value), .. }) =
            statements.last_mut().filter(|_| asks_for_debug_build)
        {
            *value = Rvalue::DebugAssertions;
        }
        let kind = self.line(last, Parser::terminator).unwrap_or_else(TerminatorKind::Unknown);
        Some(BasicBlock {
            statements,
            terminator: Terminator { kind, span: spans.next()? },
            is_cleanup,
        })
    }

    /// Whether the block ends in the `if cfg!(debug_assertions)` that `debug_assert!` starts with.
    /// No other macro of std branches on a constant.
    fn asks_for_debug_build(&self, lines: &[(&str, &str)]) -> bool {
        let [.., (assignment, span), (branch, branch_span)] = lines else { return false };
        assignment.ends_with(" = const false;")
            && branch.starts_with("switchInt(")
            && span == branch_span
            && self.index.is_in_std(span)
            && self.store.krate(self.store.crate_of(self.def)).selected
    }

    fn line<T>(&mut self, line: &'s str, parse: fn(&mut Self) -> Option<T>) -> Result<T, Text> {
        (self.rest, self.depth) = (line, 0);
        parse(self).filter(|_| self.rest == ";").ok_or_else(|| code::describe(line))
    }

    /// The span, if it lies in the body's own crate.
    fn span(&mut self, printed: &'s str) -> Option<Span> {
        let (file, start, end) = split_span(printed)?;
        let index = self.index;
        let file =
            self.files.entry(file).or_insert_with(|| index.files.get(&index.file(file)).cloned());
        Some(Span { file: file.clone()?, start, end })
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'s str {
        let (taken, rest) =
            self.rest.split_at(self.rest.find(|letter| !test(letter)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn word(&mut self) -> Option<&'s str> {
        self.eat("r#");
        Some(self.take_while(is_word_letter)).filter(|word| !word.is_empty())
    }

    fn number<T: std::str::FromStr>(&mut self) -> Option<T> {
        self.take_while(|letter| letter.is_ascii_digit()).parse().ok()
    }

    /// Runs `parse`, and goes back if it fails.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (rest, depth) = (self.rest, self.depth);
        let result = parse(self);
        if result.is_none() {
            (self.rest, self.depth) = (rest, depth);
        }
        result
    }

    /// Runs `parse` one level down, within a limit that keeps the stack small.
    fn descend<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let result = if self.depth < 128 { parse(self) } else { None };
        self.depth -= 1;
        result
    }

    /// Reads `a, b` and then `close`, after a comma or not.
    fn list<T>(
        &mut self,
        close: &str,
        mut parse: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        let mut elements = Vec::new();
        while !self.eat(close) {
            elements.push(parse(self)?);
            if !self.eat(", ") && !self.eat(",") && !self.rest.starts_with(close) {
                return None;
            }
        }
        Some(elements)
    }
}

pub fn is_word_letter(letter: char) -> bool {
    letter == '_' || letter.is_ascii_alphanumeric() || !letter.is_ascii()
}

fn unreadable_ty(printed: &str) -> Ty {
    Ty::unknown(if printed.contains("{async ") || printed.contains("{coroutine") {
        "`async` code".to_owned()
    } else {
        format!("the type `{}`", shorten(printed))
    })
}

fn shorten(text: &str) -> String {
    match text.char_indices().nth(100) {
        Some((end, _)) => format!("{}..", &text[..end]),
        None => text.to_owned(),
    }
}

/// The code, and the span in the comment after it. A string in the code may hold `//` too.
pub fn split_comment(line: &str) -> (&str, &str) {
    let comment = line.rmatch_indices("// ").find(|(start, _)| {
        ["scope ", "in scope ", "return place in scope "]
            .iter()
            .any(|kind| line[start + 3..].starts_with(kind))
    });
    match comment {
        Some((start, _)) => (
            line[..start].trim_ascii_end(),
            line[start..].split_once(" at ").map_or("", |(_, span)| span),
        ),
        None => (line, ""),
    }
}

/// The path and the signature in `fn(u8) {path}, val: Value(path) }`, unless the function is unsafe.
fn safe_function(comment: &str) -> Option<(&str, &str)> {
    let (ty, value) = comment.rsplit_once(", val: Value(")?;
    let (qualifiers, signature) = ty.split_once("fn(")?;
    let path = value.strip_suffix(") }")?;
    let signature = signature.strip_suffix('}').filter(|_| !qualifiers.contains("unsafe "))?;
    Some((path, signature.strip_suffix(path).unwrap_or(signature)))
}
