//! Follows a run of a library's caller, and writes down the statements that it stands for.

use std::collections::BTreeSet;

use shapecheck_analysis::Replay;
use shapecheck_interp::names::{Names, is_binding};
use shapecheck_interp::script::{self, Form, Hindsight, Line, Need, Script, Speller};
use shapecheck_interp::{Event, Machine};
use shapecheck_ir::{ChoiceKind, Code, Op, Operand, Program, SpanId, Terminator};

use super::export::Call;
use super::libc::Library;
use super::replies::Replies;
use crate::rerun::{Programs, Watcher};

const NO_MEMORY: &str = "// There an allocation fails.";

#[derive(Default)]
pub struct Statement {
    pub code: String,
    /// What follows it if it is the last.
    pub sequel: String,
    /// What happens while it runs.
    pub faults: Vec<Fault>,
    /// What the caller's code does each time that it is called back.
    pub meanwhile: Vec<Vec<Statement>>,
    pub panics: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Panic,
    Lie,
    NoMemory,
    FailedWrite,
    CallBack,
}

/// What spells the forms of one run.
pub struct Scribe<'p> {
    pub script: &'p Script,
    /// From an earlier pass over the same run, and from this one so far.
    hindsight: Hindsight,
    pub seen: Hindsight,
    pub needs: BTreeSet<Need>,
}

pub struct Transcript<'p> {
    program: &'p Program,
    pub scribe: Scribe<'p>,
    pub statements: Vec<Statement>,
    /// The statements of the code that is being called back, innermost last.
    nested: Vec<Vec<Statement>>,
    /// The same run, for people.
    pub story: Vec<(SpanId, String)>,
    pub replies: Replies,
    pub library: Library<'p>,
    pub c_allocation_fails: bool,
    pub is_unsafe: bool,
    pub calls_uninitialized: bool,
    /// Something that the run depends on, and that no test can bring about.
    pub beyond_control: Option<&'static str>,
    /// Whether arithmetic has wrapped, and whether it has panicked.
    pub wraps: bool,
    pub overflows: bool,
    /// The keys that lies hand out.
    pub keys: BTreeSet<u8>,
    /// Pairs of stand-ins that must be one type.
    pub identified: BTreeSet<(&'p str, &'p str)>,
    names: Names,
    /// What stands for a spelling in the lines of one run of an operation.
    aliases: Vec<(u32, String, String)>,
    /// How many values the story has numbered.
    numbered: u32,
    /// The place that is making a decision, and the name of its file.
    place: Option<SpanId>,
    decider: String,
}

impl Scribe<'_> {
    /// Also gives what people are told.
    pub fn spell(
        &mut self,
        machine: Option<&Machine<'_>>,
        form: &Form,
        operands: &[Operand],
    ) -> (String, Vec<String>) {
        let needs = std::mem::take(&mut self.needs);
        let mut speller = Speller::new(machine, operands, &self.hindsight, needs);
        let text = speller.spell(form);
        let Speller { needs, told, closures, .. } = speller;
        self.needs = needs;
        closures.into_iter().for_each(|name| *self.seen.closures.entry(name).or_default() += 1);
        if text.is_none() {
            self.needs.insert(Need::Impossible("a value that could not be read back".into()));
        }
        (text.unwrap_or_default(), told)
    }

    /// `None` if the form cannot be spelt. What it needs is not noted.
    pub fn try_out(
        &self,
        machine: &Machine<'_>,
        form: &Form,
        operands: &[Operand],
    ) -> Option<String> {
        let mut speller = Speller::new(Some(machine), operands, &self.hindsight, BTreeSet::new());
        let text = speller.spell(form)?;
        speller.needs.iter().all(|need| !matches!(need, Need::Impossible(_))).then_some(text)
    }
}

impl<'p> Transcript<'p> {
    /// Follows the run twice, since how a line is spelt may depend on what comes after it.
    pub fn of(
        programs: &'p Programs,
        replay: &Replay,
        code: Code,
    ) -> Result<Transcript<'p>, String> {
        let mut hindsight = Hindsight::default();
        loop {
            let is_last = hindsight.code.is_some();
            let mut transcript = Transcript::new(programs, hindsight);
            programs.rerun(replay, code, &mut transcript)?;
            if is_last {
                while !transcript.nested.is_empty() {
                    transcript.leave();
                }
                return Ok(transcript);
            }
            hindsight = Hindsight { code: Some(code), ..transcript.scribe.seen };
        }
    }

    pub fn new(programs: &'p Programs, hindsight: Hindsight) -> Transcript<'p> {
        let (seen, needs) = Default::default();
        Transcript {
            program: &programs.raw,
            scribe: Scribe { script: programs.script, hindsight, seen, needs },
            statements: Vec::new(),
            nested: Vec::new(),
            story: Vec::new(),
            replies: Replies::default(),
            library: Library::default(),
            c_allocation_fails: false,
            is_unsafe: false,
            calls_uninitialized: false,
            beyond_control: None,
            wraps: false,
            overflows: false,
            keys: BTreeSet::new(),
            identified: BTreeSet::new(),
            names: Names::default(),
            aliases: Vec::new(),
            numbered: 0,
            place: None,
            decider: String::new(),
        }
    }

    /// Makes the story that of an unsafe call, into the C of this package.
    pub fn call_export(&mut self, call: &Call, package: Option<&str>) {
        let statement = |code| Statement { code, ..Statement::default() };
        self.statements = call.in_rust().into_iter().map(statement).collect();
        if self.c_allocation_fails {
            self.arm(Fault::NoMemory);
        }
        self.scribe.needs.extend(package.map(|name| Need::Crate(name.replace('-', "_"))));
        self.is_unsafe = true;
    }

    fn current(&mut self) -> &mut Vec<Statement> {
        self.nested.last_mut().unwrap_or(&mut self.statements)
    }

    /// The faults of a statement are armed together, with those of what is called back during it.
    fn arm(&mut self, fault: Fault) {
        self.statements.last_mut().into_iter().for_each(|it| it.faults.push(fault));
    }

    fn leave(&mut self) {
        let Some(statements) = self.nested.pop() else { return };
        if let Some(outer) = self.current().last_mut() {
            outer.meanwhile.push(statements);
        }
    }

    fn narrate(&mut self, machine: &Machine<'_>, text: &str, values: &[Operand]) {
        let operation = machine.operation();
        if is_binding(text) {
            let address = machine.peek(values[0]).map_or(0, |it| it.bits);
            return self.names.bind(operation, text, address);
        }
        if text == script::ONE_TYPE {
            let script = self.scribe.script;
            let names = |index: usize| {
                let number = machine.peek(values[index]).map_or(0, |it| it.bits as u64);
                script.stand_ins.get(&number).into_iter().flatten().map(String::as_str)
            };
            self.identified.extend(names(0).zip(names(1)));
        }
        match self.scribe.script.line(text) {
            Some(line @ (Line::Instead(form) | Line::Inline(_, form))) => {
                let (code, told) = self.scribe.spell(Some(machine), form, values);
                let code = self.resolve(operation, code);
                self.current().pop();
                match line {
                    Line::Inline(name, _) => self.aliases.push((operation, name.clone(), code)),
                    _ => self
                        .current()
                        .push(Statement { code: mutable(&code), ..Statement::default() }),
                }
                if let Some((span, line)) = self.story.pop() {
                    let mut told = told.into_iter();
                    let mut parts = line.split("{}");
                    let start = parts.next().unwrap_or_default().to_owned();
                    let line = parts.fold(start, |line, rest| {
                        line + &told.next().unwrap_or("..".into()) + rest
                    });
                    self.tell(Some(span), line);
                }
            }
            Some(Line::Also(form)) => {
                let (code, _) = self.scribe.spell(Some(machine), form, values);
                self.add(operation, code)
            }
            Some(Line::Sequel(form)) => {
                let (code, _) = self.scribe.spell(Some(machine), form, values);
                let code = self.resolve(operation, code);
                self.current().last_mut().into_iter().for_each(|it| it.sequel.clone_from(&code));
            }
            Some(Line::Alias(spelling, meaning)) => {
                self.aliases.push((operation, spelling.clone(), meaning.clone()))
            }
            Some(Line::Action(form)) => {
                let (code, _) = self.scribe.spell(Some(machine), form, values);
                self.replies.act(code)
            }
            Some(Line::Enter) => {
                self.arm(Fault::CallBack);
                self.nested.push(Vec::new())
            }
            Some(Line::Leave) => self.leave(),
            None => {
                let line = self.names.fill_in(operation, text);
                self.tell(machine.place(), line);
                if text.starts_with("//") {
                    self.remark(text)
                } else {
                    self.add(operation, text.into())
                }
            }
        }
    }

    /// A remark is made once for a statement, however often it applies.
    fn tell(&mut self, span: Option<SpanId>, mut line: String) {
        while line.contains("{#}") {
            line = line.replacen("{#}", &self.numbered.to_string(), 1);
            self.numbered += 1;
        }
        let mut remarks = self.story.iter().rev().take_while(|it| it.1.starts_with("// There"));
        if !remarks.any(|it| it.1 == line) {
            self.story.extend(span.map(|span| (span, line)));
        }
    }

    fn resolve(&mut self, operation: u32, code: String) -> String {
        // A later spelling may be built on an earlier one, or take its place.
        let mut aliases: Vec<_> =
            self.aliases.iter().rev().filter(|it| it.0 == operation).collect();
        aliases.sort_by_key(|(_, spelling, _)| std::cmp::Reverse(spelling.len()));
        let code = aliases
            .into_iter()
            .fold(code, |code, (_, spelling, meaning)| code.replace(spelling, meaning));
        self.names.fill_in(operation, &code)
    }

    fn add(&mut self, operation: u32, code: String) {
        if !code.is_empty() {
            let code = mutable(&self.resolve(operation, code));
            self.current().push(Statement { code, ..Statement::default() });
        }
    }

    /// A comment of the story says what came of the latest fault.
    fn remark(&mut self, text: &str) {
        self.wraps |= text == script::WRAPS;
        self.overflows |= text == script::OVERFLOWS;
        if text.contains("unlawful") {
            let faults = self.statements.last_mut().map(|it| &mut it.faults);
            faults.and_then(|it| it.last_mut()).into_iter().for_each(|fault| *fault = Fault::Lie);
        } else if text.contains("panic")
            && let Some(statement) = self.current().last_mut()
        {
            let code = &statement.code;
            let is_whole = !code.starts_with("let ") && !code.contains(['{', '}']);
            statement.panics |= text.starts_with("// That call") || is_whole;
        }
    }

    fn expire(&mut self, machine: &Machine<'_>, pointer: Operand) {
        let address = machine.peek(pointer).map_or(0, |it| it.bits as u64);
        if machine.peek_at(address, 0).is_some() {
            self.scribe.seen.expired.push(address);
            let owner = self.scribe.seen.owner(address).unwrap_or_default();
            self.add(machine.operation(), format!("drop({owner});"));
        }
    }

    fn lack_memory(&mut self) {
        self.tell(self.place, NO_MEMORY.into());
        self.arm(Fault::NoMemory)
    }

    fn fail(&mut self) {
        let file = self.decider.clone();
        match &*file {
            "alloc.c" => {
                self.c_allocation_fails = true;
                self.lack_memory()
            }
            "alloc.rs" => self.lack_memory(),
            _ if file.ends_with(".c") => self.beyond_control = Some("a failure in the C library"),
            "io.rs" => self.beyond_control = Some("a failure to print"),
            "num.rs" => self.overflows = true,
            _ if self.replies.is_replying() => {}
            "fmt.rs" => self.arm(Fault::FailedWrite),
            // Any other place in a file is an overflow, which the story tells.
            "stand_in.rs" | "" => self.arm(Fault::Panic),
            _ => {}
        }
    }
}

/// Any variable may be borrowed mutably later on.
fn mutable(code: &str) -> String {
    match code.strip_prefix("let ") {
        Some(rest) if rest.split(' ').nth(1) == Some("=") && !rest.starts_with('(') => {
            format!("let mut {rest}")
        }
        _ => code.into(),
    }
}

impl Watcher for Transcript<'_> {
    fn event(&mut self, machine: &Machine<'_>, event: Event<'_>) {
        if let Some(remark) = self.replies.follow(machine, event, &mut self.scribe) {
            self.tell(machine.place(), remark);
        }
        self.library.follow(self.program, machine, event);
        self.calls_uninitialized |=
            self.program.functions[machine.position().0].name.contains("mem::uninitialized");
        match event {
            Event::Execute(Op::Narrate { text, values }) => self.narrate(machine, text, values),
            Event::Execute(&Op::Expire(pointer)) => self.expire(machine, pointer),
            Event::Execute(Op::Input { .. }) | Event::Leave(Terminator::Choice { .. }) => {
                let file =
                    machine.span().map(|span| &self.program.files[self.program.spans[span].file]);
                let name = file.and_then(|file| file.path.file_name()).unwrap_or_default();
                (self.place, self.decider) = (machine.place(), name.to_string_lossy().into_owned());
            }
            Event::Execute(_) | Event::Leave(_) => {}
        }
    }

    fn decided(&mut self, kind: Option<ChoiceKind>, value: u128) {
        match kind {
            _ if self.library.decided(kind, value) => {}
            Some(ChoiceKind::Failure) if value != 0 => self.fail(),
            Some(ChoiceKind::Even) if value != 0 && self.decider.ends_with(".c") => {
                self.beyond_control =
                    Some("a choice that is the C compiler's, such as an order of evaluation")
            }
            _ if value != 0 && self.decider.ends_with(".c") => {
                self.beyond_control = Some("an input that the C reads")
            }
            None if self.decider == "stand_in.rs" => self.keys.extend(u8::try_from(value)),
            _ => {}
        }
    }
}
