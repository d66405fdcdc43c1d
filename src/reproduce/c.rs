//! Writes a run of a C program as a driver: a file that is linked in, and answers for the outside
//! world. It goes by the order of calls and not by lines, so it still works once the code is edited.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use shapecheck_c_frontend::CompileCommand;
use shapecheck_interp::{Event, Machine};
use shapecheck_ir::{ChoiceKind, Code, Op, Program, Terminator};

use super::export::Call;
use super::quoted;
use crate::output::escape;
use crate::rerun::Watcher;
use crate::results::{Finding, Results};

/// Each with its result, its parameters, their names, and what it returns when it fails.
const ALLOCATORS: [(&str, &str, &str, &str, &str); 8] = [
    ("malloc", "void *", "size_t size", "size", "0"),
    ("calloc", "void *", "size_t count, size_t size", "count, size", "0"),
    ("realloc", "void *", "void *block, size_t size", "block, size", "0"),
    ("reallocarray", "void *", "void *block, size_t count, size_t size", "block, count, size", "0"),
    ("aligned_alloc", "void *", "size_t align, size_t size", "align, size", "0"),
    (
        "posix_memalign",
        "int ",
        "void **block, size_t align, size_t size",
        "block, align, size",
        "ENOMEM",
    ),
    ("strdup", "char *", "const char *text", "text", "0"),
    ("strndup", "char *", "const char *text, size_t length", "text, length", "0"),
];

/// Each with its result, and what it returns once the run has no more for it.
const SOURCES: [(&str, &str, i128); 3] =
    [("rand", "int", 0), ("random", "long", 0), ("getchar", "int", -1)];

const NONDET: &str = "__VERIFIER_nondet_";

pub fn is_allocator(symbol: &str) -> bool {
    ALLOCATORS.iter().any(|it| it.0 == symbol)
}

/// What the outside world did in a run.
pub struct World<'p> {
    program: &'p Program,
    depth: usize,
    /// The function of the C library that is running, and its depth.
    call: Option<(&'p str, usize)>,
    allocations: u64,
    /// The numbers of the allocations that fail, from 1.
    failures: Vec<u64>,
    /// By the function that returned them.
    results: BTreeMap<&'p str, Vec<i128>>,
    /// The size of the input that is being asked for.
    input_size: u8,
    count: Option<i128>,
    arguments: Vec<Vec<u8>>,
    /// Where the run starts, if not at `main`.
    export: Option<Call>,
    is_in_main: bool,
    pub obstacle: Option<String>,
}

impl<'p> World<'p> {
    pub fn new(program: &'p Program, export: Option<Call>) -> World<'p> {
        World {
            program,
            depth: 0,
            call: None,
            allocations: export.as_ref().map_or(0, |it| it.blocks.len() as u64),
            failures: Vec::new(),
            results: BTreeMap::new(),
            input_size: 0,
            count: None,
            arguments: Vec::new(),
            is_in_main: export.is_some(),
            export,
            obstacle: None,
        }
    }

    fn enter(&mut self, machine: &Machine<'_>) {
        let program = self.program;
        let function = &program.functions[machine.position().0];
        let file = machine.span().map(|span| &program.files[program.spans[span].file].path);
        if file.is_some_and(|file| file.starts_with("<libc>")) {
            if self.call.is_none() && self.is_in_main {
                self.call = Some((&function.name, self.depth));
                self.allocations += u64::from(is_allocator(&function.name));
            }
        } else if &*function.name == "main" && !std::mem::replace(&mut self.is_in_main, true) {
            self.read_arguments(machine);
        }
    }

    fn read_arguments(&mut self, machine: &Machine<'_>) -> Option<()> {
        let (params, word) =
            (&machine.activations().next_back()?.body.params, self.program.target.pointer_size);
        let value = |index: usize| {
            Some(machine.peek((*params.get(index)?).into()).filter(|it| it.uninit == 0)?.bits)
        };
        self.count = value(0).map(|count| count as i128);
        let list = value(1)? as u64;
        for index in 0..self.count? as u64 {
            let start = machine.peek_at(list + index * u64::from(word), word)?.bits as u64;
            let bytes = (start..)
                .map_while(|at| Some(machine.peek_at(at, 1)?.bits as u8).filter(|&it| it != 0));
            self.arguments.push(bytes.collect());
        }
        Some(())
    }
}

impl Watcher for World<'_> {
    fn event(&mut self, machine: &Machine<'_>, event: Event<'_>) {
        self.call.take_if(|call| call.1 > machine.depth());
        if std::mem::replace(&mut self.depth, machine.depth()) < machine.depth() {
            self.enter(machine);
        }
        let body = machine.activations().next_back().map(|it| it.body);
        match (event, self.call, body) {
            (Event::Execute(Op::Input { dest }), _, Some(body)) => {
                self.input_size = body.registers[*dest].size
            }
            (Event::Leave(Terminator::Return(Some(result))), Some((name, depth)), Some(body))
                if depth == self.depth && SOURCES.iter().any(|source| source.0 == name) =>
            {
                let bits = machine.peek(*result).map_or(0, |value| value.bits);
                let value = shapecheck_ir::arithmetic::to_signed(bits, body.result.unwrap_or(4));
                self.results.entry(name).or_default().push(value);
            }
            _ => {}
        }
    }

    fn decided(&mut self, kind: Option<ChoiceKind>, value: u128) {
        match self.call {
            None if self.is_in_main && kind.is_none() => {
                let value = shapecheck_ir::arithmetic::to_signed(value, self.input_size);
                self.results.entry(NONDET).or_default().push(value);
            }
            None if kind == Some(ChoiceKind::Failure) && value != 0 => {
                self.obstacle = Some("its run needs a failure that cannot be told apart".into());
            }
            None => {}
            Some((name, _)) if is_allocator(name) => {
                self.failures.extend((value != 0).then_some(self.allocations));
            }
            Some((name, _)) if value != 0 && SOURCES.iter().all(|source| source.0 != name) => {
                self.obstacle = Some(format!("its run depends on what `{name}` does"));
            }
            Some(_) => {}
        }
    }
}

pub struct Driver<'a> {
    pub results: &'a Results,
    pub finding: &'a Finding,
    pub commands: &'a [CompileCommand],
    pub world: &'a World<'a>,
}

impl Driver<'_> {
    pub fn text(&self, path: &Path) -> String {
        let Finding { code, message, place, .. } = self.finding;
        let function = escape::line(place.function.as_deref().unwrap_or_default());
        let tool = if *code == Code::UninitRead { "Valgrind" } else { "AddressSanitizer" };
        let mut text = format!(
            "// {code} in `{function}`: {}\n//\n\
             // Linked with this file, the program fails under {tool} until the fault is mended:\n//\n\
             //     {}\n\n{}",
            escape::line(&message.replace('\n', " ")),
            escape::line(&self.command(path)),
            include_str!("support/driver.c")
        );
        let leaks = u8::from(*code == Code::MemoryLeak);
        _ = writeln!(
            text,
            "\nconst char *__asan_default_options(void)\n{{\n    \
             return \"detect_leaks={leaks}:detect_stack_use_after_return=1:allocator_may_return_null=1\";\n}}"
        );
        self.write_main(&mut text);
        self.write_allocators(&mut text);
        self.write_inputs(&mut text);
        text
    }

    fn write_main(&self, text: &mut String) {
        let mut arguments: Vec<_> = self
            .world
            .arguments
            .iter()
            .map(|it| format!("(char[]){{\"{}\"}}", literal(it)))
            .collect();
        if arguments.is_empty() {
            arguments.push("\"test\"".into());
        }
        let (count, arguments) = (self.world.count.unwrap_or(1), arguments.join(", "));
        let watch =
            if self.finding.code == Code::MemoryLeak { "    watch_for_leaks();\n" } else { "" };
        let (start, definition) = match &self.world.export {
            Some(call) => ("call_export", call.in_c()),
            None => ("__real_main", "int __real_main(int, char **, char **);".into()),
        };
        _ = writeln!(
            text,
            "\n{definition}\n\nint __wrap_main(void)\n{{\n    char *arguments[] = {{{arguments}, 0}};\n\
             {watch}    run_main({start}, {count}, arguments);\n    return 0;\n}}"
        );
    }

    fn write_allocators(&self, text: &mut String) {
        if self.world.failures.is_empty() {
            return;
        }
        let tests: Vec<_> = self.world.failures.iter().map(|it| format!("count == {it}")).collect();
        _ = writeln!(
            text,
            "\nstatic int allocation_fails(void)\n{{\n    static long count;\n    count++;\n    \
             return ({}) && (errno = ENOMEM);\n}}",
            tests.join(" || ")
        );
        for (name, result, parameters, arguments, failure) in ALLOCATORS {
            _ = writeln!(
                text,
                "\n{result}__real_{name}({parameters});\n{result}__wrap_{name}({parameters})\n{{\n    \
                 return allocation_fails() ? {failure} : __real_{name}({arguments});\n}}"
            );
        }
    }

    fn write_inputs(&self, text: &mut String) {
        let tape = |text: &mut String, name: &str, source: &str, rest: i128| {
            let values = self.world.results.get(source).into_iter().flatten();
            let values: String = values.map(|&it| format!("{}, ", c_number(it))).collect();
            _ = writeln!(text, "\nINPUT({name}, {values}{rest})");
        };
        for (name, result, rest) in
            SOURCES.into_iter().filter(|it| self.world.results.contains_key(it.0))
        {
            tape(text, &format!("next_{name}"), name, rest);
            _ = writeln!(text, "{result} __wrap_{name}(void) {{ return next_{name}(); }}");
        }
        let names = self.nondeterministic_functions();
        if !names.is_empty() {
            tape(text, "next_input", NONDET, 0);
        }
        for name in names {
            let result = match &name[NONDET.len()..] {
                "bool" | "_Bool" => "_Bool",
                "float" => "float",
                "double" => "double",
                "pointer" => "size_t",
                narrow @ ("char" | "short" | "int") => narrow,
                "uchar" | "u8" => "unsigned char",
                "ushort" | "u16" => "unsigned short",
                _ => "long long",
            };
            _ = writeln!(text, "WEAK {result} {name}(void) {{ return next_input(); }}");
        }
    }

    /// Those that the sources mention.
    fn nondeterministic_functions(&self) -> BTreeSet<String> {
        let mut names = mentioned_words(self.results);
        names.retain(|word| word.len() > NONDET.len() && word.starts_with(NONDET));
        // One of them may be in a header that holds no code.
        if self.world.results.contains_key(NONDET) {
            names.extend(
                ["int", "uint", "long", "ulong", "bool", "char"].map(|it| format!("{NONDET}{it}")),
            );
        }
        names
    }

    pub fn command(&self, path: &Path) -> String {
        let shown = |path: &Path| quoted(&self.results.relative(path));
        let first = &self.commands[0];
        let mut words: Vec<_> = first.compiler.iter().map(|word| quoted(word)).collect();
        let mut seen = BTreeSet::new();
        for command in self.commands.iter().filter(|it| seen.insert((&it.flags, &it.directory))) {
            words.extend(self.flags(command));
        }
        let folder = path.parent().filter(|folder| folder.join("shapecheck.h").exists());
        words.extend(folder.map(|folder| format!("-idirafter {}", shown(folder))));
        let is_uninit = self.finding.code == Code::UninitRead;
        words.push("-g -O0 -fno-builtin -U_FORTIFY_SOURCE".into());
        words.extend((!is_uninit).then(|| "-fsanitize=address,unreachable".into()));
        let mut wrapped = vec!["main", "exit", "abort"];
        wrapped
            .extend(ALLOCATORS.iter().map(|it| it.0).filter(|_| !self.world.failures.is_empty()));
        wrapped
            .extend(SOURCES.iter().map(|it| it.0).filter(|it| self.world.results.contains_key(it)));
        words.push(wrapped.iter().fold("-Wl".into(), |flag, name| format!("{flag},--wrap={name}")));
        words.extend(self.commands.iter().map(|command| shown(&command.path())));
        let program = shown(&path.with_extension(""));
        let runner = if is_uninit {
            "valgrind -q --error-exitcode=1 --exit-on-first-error=yes "
        } else {
            ""
        };
        format!("{} {} -lm -o {program} && {runner}{program}", words.join(" "), shown(path))
    }

    /// Without those that ask for outputs, and with its folders as seen from the current one.
    fn flags(&self, command: &CompileCommand) -> Vec<String> {
        let folder = |path: &str| match self.results.relative(&command.directory.join(path)) {
            path if path.is_empty() => ".".into(),
            path => quoted(&path),
        };
        let (mut kept, mut flags) = (Vec::new(), command.flags.iter());
        while let Some(flag) = flags.next() {
            match &**flag {
                "-o" | "-MF" | "-MT" | "-MQ" | "-MJ" => _ = flags.next(),
                "-c" | "-MD" | "-MMD" | "-MP" | "-Werror" => {}
                "-I" | "-iquote" | "-isystem" | "-idirafter" | "-include" => {
                    kept.extend(flags.next().map(|path| format!("{flag} {}", folder(path))));
                }
                _ => kept.push(
                    flag.strip_prefix("-I")
                        .map_or_else(|| quoted(flag), |it| format!("-I{}", folder(it))),
                ),
            }
        }
        kept
    }
}

/// Each word of the user's sources.
pub fn mentioned_words(results: &Results) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    for file in &results.files {
        let text = String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned();
        words.extend(
            text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').map(str::to_owned),
        );
    }
    words
}

/// The smallest `long long` has no literal.
fn c_number(value: i128) -> String {
    match value as i64 {
        i64::MIN => format!("{} - 1", i64::MIN + 1),
        value => value.to_string(),
    }
}

/// The inside of a string literal.
pub fn literal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("\\{byte:03o}")).collect()
}
