//! Follows a run of the client, and writes down the statements that it stands for.

use std::collections::BTreeSet;

use shapecheck_ir::interp::script::{Form, Line, Need, Speller};
use shapecheck_ir::interp::{Event, Machine};
use shapecheck_ir::{ChoiceKind, Op, Operand, Program, Terminator};

use crate::rerun::Watcher;

/// What the driver calls the functions that stand for closures and other methods of the caller's.
const CALLBACK: &str = "the caller's code";

pub enum Item {
    /// An operation of the client starts. What it declares ends with it.
    Open {
        catches: bool,
    },
    Close,
    Statement(Statement),
}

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
    pub items: Vec<Item>,
    pub needs: BTreeSet<Need>,
    /// The impls that make a stand-in an allocator.
    pub impls: BTreeSet<String>,
    pub c_allocation_fails: bool,
    /// The keys that lies hand out.
    pub keys: BTreeSet<u8>,
    depth: usize,
    scopes: Vec<Scope>,
    /// The depth of the callback that is running.
    callback: Option<usize>,
    /// The name of the file whose code is making a decision.
    decider: String,
}

#[derive(Default)]
struct Scope {
    depth: usize,
    /// Its place among the items, once it has a statement.
    start: Option<usize>,
    aliases: Vec<(String, String)>,
}

impl<'p> Transcript<'p> {
    pub fn new(program: &'p Program) -> Transcript<'p> {
        Transcript {
            program,
            items: Vec::new(),
            needs: BTreeSet::new(),
            impls: BTreeSet::new(),
            c_allocation_fails: false,
            keys: BTreeSet::new(),
            depth: 0,
            scopes: vec![Scope::default()],
            callback: None,
            decider: String::new(),
        }
    }

    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.items
            .iter()
            .filter_map(|item| if let Item::Statement(it) = item { Some(it) } else { None })
    }

    fn latest(&mut self) -> Option<&mut Statement> {
        let mut items = self.items.iter_mut().rev();
        items.find_map(|item| if let Item::Statement(it) = item { Some(it) } else { None })
    }

    fn follow_calls(&mut self, machine: &Machine<'_>) {
        let depth = machine.depth();
        while let Some(scope) = self.scopes.pop_if(|scope| scope.depth > depth) {
            self.items.extend(scope.start.map(|_| Item::Close));
        }
        self.callback.take_if(|callback| *callback > depth);
        if std::mem::replace(&mut self.depth, depth) >= depth {
            return;
        }
        let function = &self.program.functions[machine.position().0];
        // A constructor, which returns whether it succeeded, declares what lives on.
        if function.role.is_operation()
            && function.body.as_ref().is_some_and(|it| it.result.is_none())
        {
            self.scopes.push(Scope { depth, ..Scope::default() });
        } else if &*function.name == CALLBACK && self.callback.is_none() {
            self.callback = Some(depth);
            self.latest().into_iter().for_each(|statement| statement.answers.push(Vec::new()));
        }
    }

    fn narrate(&mut self, machine: &Machine<'_>, text: &str, values: &[Operand]) {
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
                let code = self.resolve(code);
                self.latest().into_iter().for_each(|statement| statement.code.clone_from(&code));
            }
            Some(Line::Also(form)) => {
                let code = spell(&form);
                if code.starts_with("unsafe impl ") {
                    _ = self.impls.insert(code)
                } else {
                    self.add(code)
                }
            }
            Some(Line::Alias(spelling, meaning)) => {
                self.scopes
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.aliases.push((spelling.clone(), meaning.clone())));
            }
            None if text.starts_with("//") => self.remark(text),
            None => self.add(text.replace("dbg!(", "inspect(&")),
        }
    }

    fn resolve(&self, code: String) -> String {
        let mut aliases: Vec<_> =
            self.scopes.iter().flat_map(|scope| &scope.aliases).rev().collect();
        aliases.sort_by_key(|(spelling, _)| std::cmp::Reverse(spelling.len()));
        aliases.into_iter().fold(code, |code, (spelling, meaning)| code.replace(spelling, meaning))
    }

    fn add(&mut self, code: String) {
        for scope in self.scopes.iter_mut().skip(1).filter(|scope| scope.start.is_none()) {
            scope.start = Some(self.items.len());
            self.items.push(Item::Open { catches: false });
        }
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
        let code = self.resolve(code);
        self.items.push(Item::Statement(Statement { code, ..Statement::default() }));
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
            // What panics may be a value that is dropped as its operation ends.
            let start = self.scopes.iter().rev().find_map(|scope| scope.start);
            if let Some(start) = start.filter(|_| !text.starts_with("// That call")) {
                self.items[start] = Item::Open { catches: true };
            }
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
