//! Writes a run of a library's caller as a Rust test.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use shapecheck_interp::script::Need;
use shapecheck_ir::Code;

use super::transcript::{Fault, Statement, Transcript};
use crate::output::escape;
use crate::project::Member;
use crate::results::{Finding, Results};

const STAND_INS: [&str; 7] =
    ["Owning", "Plain", "Large", "Empty", "Items::", "Iterable::", "reply()"];

pub struct Test<'a> {
    pub results: &'a Results,
    pub finding: &'a Finding,
    pub package: &'a Member,
    pub transcript: &'a Transcript<'a>,
}

impl Test<'_> {
    /// The crate and the file that it must be a module of, if it uses what is not exported.
    pub fn host(&self) -> Option<(&str, &str)> {
        self.transcript.needs.iter().find_map(|need| match need {
            Need::Privacy(krate, file) => Some((&**krate, &**file)),
            _ => None,
        })
    }

    pub fn text(&self, name: &str, path: &Path) -> String {
        let (code, story) = (self.finding.code, story(self.transcript, self.finding.code));
        let mut text =
            self.header(name, path) + "\n#![allow(warnings)]\n#![allow(unsafe_code)]\n\n";
        if let Some((krate, _)) = self.host() {
            _ = writeln!(
                text,
                "extern crate std;\nuse self::std::prelude::v1::*;\nuse self::std::{{format, vec}};"
            );
            _ = writeln!(text, "use crate as {krate};");
        }
        for need in &self.transcript.needs {
            match need {
                Need::Crate(name) if self.host().is_none_or(|host| host.0 != name) => {
                    _ = writeln!(text, "extern crate {name};");
                }
                Need::Module(path) => _ = writeln!(text, "use self::{path}::*;"),
                Need::Crate(_) | Need::Privacy(..) | Need::Impossible(_) => {}
            }
        }
        _ = write!(
            text,
            "use self::support::*;\n\n#[test]\nfn {name}() {{\n    explore(|| {{\n{story}    }});\n}}\n\n"
        );

        self.transcript.impls.iter().for_each(|it| _ = writeln!(text, "{it}\n"));
        let lacks_memory =
            self.transcript.statements.iter().any(|it| it.faults.contains(&Fault::NoMemory));
        text += match self.host() {
            Some(_) => {
                "mod support {\n    use super::std;\n    use self::std::prelude::v1::*;\n    use self::std::{eprintln, format};\n"
            }
            None => "mod support {\n    use std;\n",
        };
        _ = write!(
            text,
            "{}\n    const ISOLATED: bool = {lacks_memory};\n",
            include_str!("support/faults.rs")
        );
        if !self.transcript.impls.is_empty() || STAND_INS.iter().any(|name| story.contains(name)) {
            let mut keys = self.transcript.keys.clone();
            keys.extend((0..=u8::MAX).find(|key| !keys.contains(key)));
            _ = write!(text, "\n    const KEYS: &[u8] = &{:?};\n\n", Vec::from_iter(keys));
            text += include_str!("support/stand_ins.rs");
        }
        if story.contains("Returned(") {
            _ = write!(text, "\n{}", include_str!("support/returned.rs"));
        }
        if !self.transcript.impls.is_empty() {
            _ = write!(text, "\n{}", include_str!("support/heap.rs"));
        }
        if self.transcript.c_allocation_fails {
            _ = write!(text, "\n{}", include_str!("support/c_allocator.rs"));
        } else if lacks_memory || code == Code::MismatchedFree {
            _ = write!(
                text,
                "\n    const CHECKS_LAYOUTS: bool = {};\n\n",
                code == Code::MismatchedFree
            );
            text += include_str!("support/allocator.rs");
        }
        text + "}\n"
    }

    fn header(&self, name: &str, path: &Path) -> String {
        let Finding { code, message, place, .. } = self.finding;
        let function = place.function.as_deref().unwrap_or_default();
        let mut lines =
            vec![format!("{code} in `{function}`: {}", message.replace('\n', " ")), String::new()];
        if let Some((_, file)) = self.host() {
            let shown = self.results.relative(Path::new(file));
            lines.push(format!(
                "It uses items that are not exported, so first add this line to {shown}:"
            ));
            let path = relative_path(Path::new(file).parent().unwrap_or(Path::new("")), path);
            lines.extend([
                String::new(),
                format!("    #[cfg(test)] #[path = {path:?}] mod {name};"),
                String::new(),
            ]);
        }
        let tool = if *code == Code::UninitRead { "Valgrind" } else { "AddressSanitizer" };
        lines.push(format!("This test fails under {tool} until the fault is mended:"));
        lines.extend([String::new(), format!("    {}", self.command(name)), String::new()]);
        let has_c = self.results.functions.iter().any(|function| !function.is_rust);
        if !has_c
            && !self.transcript.statements.iter().any(|it| it.faults.contains(&Fault::NoMemory))
        {
            let flags =
                if *code == Code::MemoryLeak { "" } else { "MIRIFLAGS=-Zmiri-ignore-leaks " };
            lines.push(format!(
                "Or run `{flags}cargo +nightly miri test {}`.",
                self.selection(name)
            ));
        }
        lines.push("The story is safe code. The module `support` only serves it.".into());
        let comment = |line| escape::line(format!("//! {line}").trim_end()) + "\n";
        lines.iter().map(comment).collect()
    }

    pub fn command(&self, name: &str) -> String {
        let target = self.results.build.target.as_deref().unwrap_or_default();
        let mut flags = Vec::new();
        let mut words = match self.finding.code {
            Code::UninitRead => {
                let triple = target.to_uppercase().replace(['-', '.'], "_");
                vec![format!("CARGO_TARGET_{triple}_RUNNER='valgrind -q --error-exitcode=1'")]
            }
            code => {
                flags.push("-Zsanitizer=address");
                // After a panic or an unlawful answer, correct code may leak.
                let leaks = u8::from(code == Code::MemoryLeak);
                let options =
                    format!("ASAN_OPTIONS=detect_leaks={leaks}:detect_stack_use_after_return=1");
                let has_c = self.results.functions.iter().any(|function| !function.is_rust);
                let c_flags = has_c.then(|| "CFLAGS=-fsanitize=address".into());
                ["RUSTC_BOOTSTRAP=1".into(), options].into_iter().chain(c_flags).collect()
            }
        };
        if self.transcript.c_allocation_fails {
            flags.push("-Clink-arg=-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup");
        }
        if self.package.is_under_review {
            flags.push("--cap-lints=allow");
        }
        words.extend(
            (!flags.is_empty()).then(|| format!("RUSTFLAGS={}", super::quoted(&flags.join(" ")))),
        );
        words.push(format!("cargo test --target {target} {}", self.selection(name)));
        words.join(" ")
    }

    fn selection(&self, name: &str) -> String {
        let mut words = Vec::new();
        let (package, root) = (self.package, &self.results.root);
        if package.is_under_review {
            words.push(format!(
                "--manifest-path {}",
                super::quoted(&root.join("Cargo.toml").to_string_lossy())
            ));
        }
        if package.folder.starts_with(root) {
            words.extend(
                package
                    .name
                    .iter()
                    .filter(|_| package.folder != *root)
                    .map(|it| format!("-p {it}")),
            );
            if package.features.iter().any(|feature| feature != "default") {
                words.push(format!("--no-default-features -F {}", package.features.join(",")));
            }
        }
        words.push(if self.host().is_some() {
            format!("--tests {name}")
        } else {
            format!("--test {name}")
        });
        words.join(" ")
    }
}

fn relative_path(from: &Path, to: &Path) -> PathBuf {
    let common = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(common).map(|_| std::path::Component::ParentDir);
    up.chain(to.components().skip(common)).collect()
}

/// The body of the test.
fn story(transcript: &Transcript, code: Code) -> String {
    let mut story = Story::default();
    transcript.statements.iter().for_each(|statement| story.add(statement, transcript));
    if let Some(last) = transcript.statements.last()
        && last.code.starts_with("let mut result = ")
        && !last.panics
        && code == Code::UseAfterFree
    {
        story.line("Returned(&result).read();");
    }
    if std::mem::take(&mut story.is_in_loop) {
        story.line("}");
    }
    story.lines.iter().map(|line| format!("        {line}\n")).collect()
}

#[derive(Default)]
struct Story {
    lines: Vec<String>,
    is_in_loop: bool,
    is_armed: bool,
}

impl Story {
    fn line(&mut self, text: &str) {
        self.lines.push("    ".repeat(self.is_in_loop.into()) + text);
    }

    fn add(&mut self, statement: &Statement, transcript: &Transcript) {
        // A fault stays armed while the values of its statement are dropped.
        if std::mem::replace(&mut self.is_armed, !statement.faults.is_empty()) {
            self.line("disarm();");
        }
        if statement.answers.iter().flatten().any(|&answer| answer != 0) {
            let calls: Vec<_> = statement.answers.iter().map(|call| format!("&{call:?}")).collect();
            self.line(&format!("answers(&[{}]);", calls.join(", ")));
        }
        if self.is_armed {
            let faults: Vec<_> =
                statement.faults.iter().map(|it| format!("Fault::{it:?}")).collect();
            self.line(&format!("arm(&[{}]);", faults.join(", ")));
        }
        let code = &typed_pools(&statement.code, transcript);
        // A block would end the other variables too.
        let declared = || {
            self.lines.iter().filter_map(|line| line.strip_prefix("let mut ")?.split(' ').next())
        };
        let is_alone = |name: &str| {
            declared().all(|it| it == name || it == "result" || it.starts_with("part"))
        };
        let moved =
            code.split_once(" = *Box::new(").filter(|it| is_alone(it.1.trim_end_matches(");")));
        if statement.panics {
            self.line(&format!("caught(|| {{ {code} }});"));
        } else if let Some((binding, name)) = moved {
            // The place that it is moved from must end, as it does in the run.
            let earlier = self.lines.drain(..).map(|line| format!("    {line}"));
            let name = format!("    {}", name.trim_end_matches(");"));
            self.lines = [format!("{binding} = {{")]
                .into_iter()
                .chain(earlier)
                .chain([name, "};".into()])
                .collect();
        } else if code.starts_with("for ") {
            self.line(code);
            self.is_in_loop = true;
        } else if let Some(last) = code.strip_suffix(" }").filter(|_| self.is_in_loop) {
            self.line(last);
            self.is_in_loop = false;
            self.line("}");
        } else {
            self.line(code);
        }
    }
}

/// A list of handles that is never pushed to has no type that the compiler could infer.
fn typed_pools(code: &str, transcript: &Transcript) -> String {
    let declaration = code
        .split_once("let mut ")
        .and_then(|(start, rest)| Some((start, rest.split_once(" = ")?)));
    let Some((start, (name, lists))) = declaration.filter(|it| it.1.1.starts_with("(vec![], "))
    else {
        return code.to_owned();
    };
    let list = |index| match transcript
        .statements
        .iter()
        .any(|it| it.code.contains(&format!("{name}.{index}.push(")))
    {
        true => "vec![]",
        false => "Vec::<()>::new()",
    };
    let lists: Vec<_> = (0..lists.matches("vec![]").count()).map(list).collect();
    format!("{start}let mut {name} = ({});", lists.join(", "))
}
