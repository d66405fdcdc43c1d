//! Writes a run of a library's caller as a Rust test.

use std::path::{Path, PathBuf};

use shapecheck_ir::Code;

use super::program::Reproducer;
use crate::output::escape;
use crate::project::Member;
use crate::results::{Finding, Results};

pub struct Test<'a> {
    pub results: &'a Results,
    pub finding: &'a Finding,
    pub package: &'a Member,
    /// The packages that it names, and that its own does not depend on.
    pub dependencies: &'a [String],
    pub reproducer: &'a Reproducer<'a>,
}

impl Test<'_> {
    pub fn text(&self, name: &str, path: &Path) -> String {
        format!(
            "{}\n{}",
            self.header(name, path),
            self.reproducer.text(&format!("#[test]\nfn {name}()"))
        )
    }

    fn header(&self, name: &str, path: &Path) -> String {
        let Finding { code, message, place, .. } = self.finding;
        let function = place.function.as_deref().unwrap_or_default();
        let mut lines =
            vec![format!("{code} in `{function}`: {}", message.replace('\n', " ")), String::new()];
        if let Some((_, file)) = self.reproducer.host() {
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
        let is_wrapped = self.reproducer.transcript.library.wrapped().next().is_some();
        if !has_c && !is_wrapped && !self.reproducer.lacks_memory() {
            let flags =
                if *code == Code::MemoryLeak { "" } else { "MIRIFLAGS=-Zmiri-ignore-leaks " };
            lines.push(format!(
                "Or run `{flags}RUSTFLAGS='{}' cargo +nightly miri test {}`.",
                self.profile().join(" "),
                self.selection(name)
            ));
        }
        let story = match self.reproducer.transcript.is_unsafe {
            true => "calls an export, with arguments that meet its precondition",
            false => "is safe code",
        };
        lines.push(format!("The story {story}. The module `support` only serves it."));
        let comment = |line| escape::line(format!("//! {line}").trim_end()) + "\n";
        lines.iter().map(comment).collect()
    }

    /// A check that the run does not have would panic before the fault.
    fn profile(&self) -> [&'static str; 2] {
        [
            if self.reproducer.is_debug() {
                "-Cdebug-assertions=on"
            } else {
                "-Cdebug-assertions=off"
            },
            if self.reproducer.transcript.overflows {
                "-Coverflow-checks=on"
            } else {
                "-Coverflow-checks=off"
            },
        ]
    }

    pub fn command(&self, name: &str) -> String {
        let target = self.results.build.target.as_deref().unwrap_or_default();
        let mut flags = self.profile().to_vec();
        flags.push("-Zub-checks=yes");
        let mut words = match self.finding.code {
            Code::UninitRead => {
                let triple = target.to_uppercase().replace(['-', '.'], "_");
                vec![
                    "RUSTC_BOOTSTRAP=1".into(),
                    format!(
                        "CARGO_TARGET_{triple}_RUNNER='valgrind -q --error-exitcode=1 --exit-on-first-error=yes'"
                    ),
                ]
            }
            code => {
                flags.push("-Zsanitizer=address");
                // After a panic or an unlawful answer, correct code may leak.
                let leaks = u8::from(code == Code::MemoryLeak);
                let options =
                    format!("ASAN_OPTIONS=detect_leaks={leaks}:detect_stack_use_after_return=1");
                let has_c = self.results.functions.iter().any(|function| !function.is_rust);
                // A build script may set `CFLAGS` itself, and the variable for the target goes before that.
                let c_flags = has_c.then(|| {
                    format!("CFLAGS_{}=-fsanitize=address", target.replace(['-', '.'], "_"))
                });
                ["RUSTC_BOOTSTRAP=1".into(), options].into_iter().chain(c_flags).collect()
            }
        };
        if self.reproducer.transcript.c_allocation_fails {
            flags.push("-Clink-arg=-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup");
        }
        let wrapped = self.reproducer.transcript.library.wrapped();
        let wrapped = Vec::from_iter(wrapped.map(|it| format!("-Clink-arg=-Wl,--wrap={it}")));
        flags.extend(wrapped.iter().map(String::as_str));
        // Std fills that value with ones, which hides it from Valgrind.
        if self.finding.code == Code::UninitRead && self.reproducer.transcript.calls_uninitialized {
            flags.push("-Zstrict-init-checks");
        }
        if self.package.is_under_review {
            flags.push("--cap-lints=allow");
        }
        words.push(format!("RUSTFLAGS={}", super::quoted(&flags.join(" "))));
        words.push(format!("cargo test --target {target} {}", self.selection(name)));
        let additions =
            self.dependencies.iter().map(|it| format!("cargo add --dev {} &&", super::quoted(it)));
        additions.chain(words).collect::<Vec<_>>().join(" ")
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
        words.push(if self.reproducer.host().is_some() {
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
