//! Follows a run of a library's caller, and writes down the statements that it stands for.

use std::collections::BTreeSet;

use shapecheck_interp::names::{Names, is_binding};
use shapecheck_interp::script::{Form, Line, Need, Speller};
use shapecheck_interp::{Event, Machine};
use shapecheck_ir::{ChoiceKind, Op, Operand, Program, Terminator};

use crate::rerun::Watcher;

/// What the driver calls the functions that stand for closures and other methods of the caller's.
const CALLBACK: &str = "the caller's code";

#[derive(Default)]
pub struct Statement {
    pub code: String,
    /// What happens while it runs.
    pub faults: Vec<Fault>,
    /// The choices of each callback that it calls.
    pub answers: Vec<Vec<u128>>,
    pub panics: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Panic,
    Lie,
    NoMemory,
}

pub struct Transcript<'p> {
    program: &'p Program,
    pub statements: Vec<Statement>,
    pub needs: BTreeSet<Need>,
    /// The impls that make a stand-in an allocator.
    pub impls: BTreeSet<String>,
    pub c_allocation_fails: bool,
    /// The keys that lies hand out.
    pub keys: BTreeSet<u8>,
    depth: usize,
    names: Names,
    /// What stands for a spelling in the lines of one run of an operation.
    aliases: Vec<(u32, String, String)>,
    /// The depth of the callback that is running.
    callback: Option<usize>,
    /// The name of the file whose code is making a decision.
    decider: String,
}

impl<'p> Transcript<'p> {
    pub fn new(program: &'p Program) -> Transcript<'p> {
        Transcript {
            program,
            statements: Vec::new(),
            names: Names::default(),
            needs: BTreeSet::new(),
            impls: BTreeSet::new(),
            c_allocation_fails: false,
            keys: BTreeSet::new(),
            depth: 0,
            aliases: Vec::new(),
            callback: None,
            decider: String::new(),
        }
    }

    fn latest(&mut self) -> Option<&mut Statement> {
        self.statements.last_mut()
    }

    fn follow_calls(&mut self, machine: &Machine<'_>) {
        let depth = machine.depth();
        self.callback.take_if(|callback| *callback > depth);
        if std::mem::replace(&mut self.depth, depth) >= depth {
            return;
        }
        let function = &self.program.functions[machine.position().0];
        if &*function.name == CALLBACK && self.callback.is_none() {
            self.callback = Some(depth);
            self.latest().into_iter().for_each(|statement| statement.answers.push(Vec::new()));
        }
    }

    fn narrate(&mut self, machine: &Machine<'_>, text: &str, values: &[Operand]) {
        let operation = machine.operation();
        if is_binding(text) {
            let address = machine.peek(values[0]).map_or(0, |it| it.bits);
            return self.names.bind(operation, text, address);
        }
        let mut spell = |form: &Form| {
            let text =
                Speller { machine, addresses: values.iter(), needs: &mut self.needs }.spell(form);
            text.unwrap_or_else(|| {
                self.needs.insert(Need::Impossible("a value that could not be read back".into()));
                String::new()
            })
        };
        match Line::of(text) {
            Some(Line::Instead(form)) => {
                let code = spell(&form);
                let code = self.resolve(operation, code);
                self.latest().into_iter().for_each(|statement| statement.code.clone_from(&code));
            }
            Some(Line::Also(form)) => {
                let code = spell(&form);
                if code.starts_with("unsafe impl ") {
                    _ = self.impls.insert(code)
                } else if !code.is_empty() {
                    self.add(operation, code)
                }
            }
            Some(Line::Alias(spelling, meaning)) => {
                self.aliases.push((operation, spelling, meaning))
            }
            None if text.starts_with("//") => self.remark(text),
            None => self.add(operation, text.into()),
        }
    }

    fn resolve(&mut self, operation: u32, code: String) -> String {
        let mut aliases: Vec<_> =
            self.aliases.iter().rev().filter(|it| it.0 == operation).collect();
        aliases.sort_by_key(|(_, spelling, _)| std::cmp::Reverse(spelling.len()));
        let code = aliases
            .into_iter()
            .fold(code, |code, (_, spelling, meaning)| code.replace(spelling, meaning));
        self.names.fill_in(operation, &code)
    }

    fn add(&mut self, operation: u32, code: String) {
        let code = match code.strip_prefix("let ") {
            Some(rest)
                if !rest.starts_with("mut ")
                    && rest.split(' ').nth(1) == Some("=")
                    && !rest.contains(" else ") =>
            {
                format!("let mut {rest}")
            }
            _ => code,
        };
        let code = self.resolve(operation, code);
        self.statements.push(Statement { code, ..Statement::default() });
    }

    /// A comment of the story says what came of the latest fault.
    fn remark(&mut self, text: &str) {
        let Some(statement) = self.latest() else { return };
        if text.contains("unlawful") {
            statement.faults.last_mut().into_iter().for_each(|fault| *fault = Fault::Lie);
        } else if text.contains("panic") {
            let code = &statement.code;
            let is_whole = !code.starts_with("let ") && !code.contains(['{', '}']);
            statement.panics |= text.starts_with("// That call") || is_whole;
        }
    }
}

impl Watcher for Transcript<'_> {
    fn event(&mut self, machine: &Machine<'_>, event: Event<'_>) {
        self.follow_calls(machine);
        match event {
            Event::Execute(Op::Narrate { text, values }) => self.narrate(machine, text, values),
            Event::Execute(Op::Input { .. }) | Event::Leave(Terminator::Choice { .. }) => {
                let file =
                    machine.span().map(|span| &self.program.files[self.program.spans[span].file]);
                let name = file.and_then(|file| file.path.file_name()).unwrap_or_default();
                self.decider = name.to_string_lossy().into_owned();
            }
            _ => {}
        }
    }

    fn decided(&mut self, kind: Option<ChoiceKind>, value: u128) {
        let (is_in_c, is_in_callback) = (self.decider.ends_with(".c"), self.callback.is_some());
        let is_allocator = self.decider.starts_with("alloc.");
        // What a callback returns is chosen after whether it panics.
        if kind == Some(ChoiceKind::Failure) && self.callback == Some(self.depth) {
            self.latest().and_then(|it| it.answers.last_mut()).into_iter().for_each(Vec::clear);
        }
        if kind == Some(ChoiceKind::Failure) && value != 0 {
            self.c_allocation_fails |= is_in_c && is_allocator;
            let fault = if is_allocator { Fault::NoMemory } else { Fault::Panic };
            self.latest().into_iter().for_each(|statement| statement.faults.push(fault));
        } else if is_in_c && value != 0 {
            self.needs.insert(Need::Impossible("an input that the C reads".into()));
        } else if is_in_callback && kind != Some(ChoiceKind::Failure) {
            self.latest()
                .and_then(|it| it.answers.last_mut())
                .into_iter()
                .for_each(|it| it.push(value));
        }
        if kind.is_none() && self.decider == "stand_in.rs" {
            self.keys.extend(u8::try_from(value));
        }
    }
}
