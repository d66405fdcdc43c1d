//! Slips the correct test programs, and holds each verdict against AddressSanitizer: a proved mutant
//! must never fault, and the test that is written for a confirmed error must fail.
//!
//! `cargo bench --bench mutants -- [c|rust] [COUNT]` tries so many of each language, evenly spread.
//! With `crates [NAME]...` in place of a language, it tries so many of each published crate.

mod crates;
#[path = "../crates/report.rs"]
mod report;
mod slips;
#[path = "../../tests/support/twins.rs"]
mod twins;
#[path = "../../tests/support/vendored.rs"]
mod vendored;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};

use rayon::prelude::*;
use serde_json::Value;
use slips::Mutant;
use twins::twins;

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
const MANIFEST: &str =
    "[package]\nname = \"input\"\nversion = \"0.0.0\"\nedition = \"2021\"\n[workspace]\n";
/// A tangled heap would use up any budget.
const BUDGET: &str = "--budget=25";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Invalid,
    /// The tests of a published crate pass the sanitizer, so no verdict could be shown wrong.
    NotSeenToFault,
    Proved,
    Unproved,
    /// A published crate has gained an error.
    Confirmed,
    Replayed,
    /// Only a contract is broken, which no sanitizer sees.
    BrokenContract,
    NoTest,
    NotReplayed,
    Unsound,
    Crash,
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let count = arguments.iter().find_map(|word| word.parse().ok()).unwrap_or(usize::MAX);
    let has = |word: &str| arguments.iter().any(|it| it == word);
    let groups: Vec<(&str, Vec<Outcome>)> = if has("crates") {
        let is_all = !crates::RELEASES.iter().any(|it| has(it.0));
        let releases = crates::RELEASES.par_iter().with_max_len(1).filter(|it| is_all || has(it.0));
        releases.map(|&(name, version)| (name, crates::outcomes(name, version, count))).collect()
    } else {
        let languages = [("C", "c", "rust"), ("Rust", "rs", "c")].into_iter();
        languages.filter(|it| !has(it.2)).map(|it| (it.0, outcomes(it.1, count))).collect()
    };
    for (name, outcomes) in &groups {
        let mut tally: BTreeMap<Outcome, usize> = BTreeMap::new();
        outcomes.iter().for_each(|&outcome| *tally.entry(outcome).or_default() += 1);
        println!("{} mutants of {name}: {tally:?}", outcomes.len());
    }
    let is_sound = groups.iter().flat_map(|it| &it.1).all(|&outcome| outcome < Outcome::Unsound);
    ExitCode::from(u8::from(!is_sound))
}

/// Judges `count` mutants of the test programs that have this extension.
fn outcomes(extension: &str, count: usize) -> Vec<Outcome> {
    let all = all_mutants(extension);
    let count = count.min(all.len());
    let outcome = |index: usize| {
        let (path, mutant) = &all[index * all.len() / count];
        let folder =
            Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mutant-{extension}-{index}"));
        let outcome = judge(&folder, path, mutant);
        match outcome >= Outcome::NoTest {
            true => println!(
                "{outcome:?}: {}:{}, {}: {}",
                path.display(),
                mutant.line,
                mutant.slip,
                folder.display()
            ),
            false => std::fs::remove_dir_all(folder).expect("the folder was made"),
        }
        outcome
    };
    (0..count).into_par_iter().map(outcome).collect()
}

/// Only the Rust programs of the families have tests to run them with.
fn all_mutants(extension: &str) -> Vec<(PathBuf, Mutant)> {
    let patterns: &[&str] = match extension {
        "c" => &["families/c/*/ok.c", "papers/*/*.c"],
        _ => &["families/rust/*/ok.rs"],
    };
    let paths = patterns.iter().flat_map(|pattern| {
        glob::glob(&format!("{}/tests/programs/{pattern}", glob::Pattern::escape(REPOSITORY)))
            .expect("the pattern is valid")
    });
    let of_file = |path: PathBuf| {
        let [_, mended] = twins(&std::fs::read_to_string(&path).expect("the program is text"));
        let mutants = slips::mutants(&mended);
        mutants.into_iter().map(move |mutant| (path.clone(), mutant))
    };
    paths.flatten().flat_map(of_file).collect()
}

fn judge(folder: &Path, original: &Path, mutant: &Mutant) -> Outcome {
    let is_c = original.extension().is_some_and(|extension| extension == "c");
    let _ = std::fs::remove_dir_all(folder);
    std::fs::create_dir_all(folder.join("src")).expect("the target folder can be written");
    let write = |name: &str, text: &str| {
        std::fs::write(folder.join(name), text).expect("the folder was made")
    };
    let mut check = Command::new(env!("CARGO_BIN_EXE_cargo-shapecheck"));
    let includes = [
        original.with_file_name(""),
        Path::new(REPOSITORY).join("tests/programs/papers"),
        Path::new(REPOSITORY).join("contracts/include"),
    ];
    let includes = includes.map(|path| format!("-I{}", path.display()));
    let flags = ["--report=report.json", "--emit-tests", "-j1", BUDGET];
    if is_c {
        write("input.c", &mutant.source);
        check
            .args(["c", "input.c"])
            .args(flags)
            .args(["--", "-Werror=incompatible-pointer-types"])
            .args(&includes);
        // The front end takes some programs that the compiler does not.
        let mut compile = Command::new("cc");
        compile
            .args(["-fsyntax-only", "-Werror=incompatible-pointer-types", "input.c"])
            .args(&includes);
        if !run(folder, &mut compile).status.success() {
            return Outcome::Invalid;
        }
    } else {
        write("Cargo.toml", MANIFEST);
        write("src/lib.rs", &mutant.source);
        check.args(flags);
    }
    let checked = run(folder, &mut check);
    let report = match checked.status.code() {
        Some(0 | 1) => std::fs::read(folder.join("report.json")).expect("there is a report"),
        Some(2) => return Outcome::Invalid,
        _ => return Outcome::Crash,
    };
    let report: Value = serde_json::from_slice(&report).expect("a report is JSON");
    let faults = || if is_c { c_faults(folder, &includes) } else { rust_faults(folder) };
    match report["verdict"].as_str() {
        Some("proved") if faults() => Outcome::Unsound,
        Some("proved") => Outcome::Proved,
        Some("faulty") => replay(folder, &text(&checked)),
        _ => Outcome::Unproved,
    }
}

fn c_faults(folder: &Path, includes: &[String]) -> bool {
    let mut compile = Command::new("cc");
    compile.args(["-w", "-fsanitize=address", "-Wl,--wrap=main,--wrap=malloc", "input.c"]);
    compile.arg(Path::new(REPOSITORY).join("benches/mutants/world.c")).args(includes);
    let compiled = run(folder, &mut compile);
    assert!(compiled.status.success(), "{}", text(&compiled));
    let mut program = Command::new(folder.join("a.out"));
    shows_fault(&text(&run(folder, program.env("ASAN_OPTIONS", "exitcode=23:symbolize=0"))))
}

fn rust_faults(folder: &Path) -> bool {
    let mut compile = Command::new("rustc");
    compile.args(["--edition=2021", "--test", "-Zsanitizer=address", "-Awarnings", "src/lib.rs"]);
    let compiled = run(folder, compile.env("RUSTC_BOOTSTRAP", "1"));
    assert!(compiled.status.success(), "{}", text(&compiled));
    let output = text(&run(folder, Command::new("timeout").args(["10", "./lib", "--nocapture"])));
    // What a failed assertion leaves behind is no leak.
    shows_fault(&output) && !(output.contains("panicked") && output.contains("LeakSanitizer"))
}

/// Runs each command that `--emit-tests` printed.
fn replay(folder: &Path, printed: &str) -> Outcome {
    let replays = |command: &str| {
        let mut shell = Command::new("timeout");
        shell.env("ASAN_OPTIONS", "symbolize=0");
        shows_fault(&text(&run(folder, shell.args(["60", "sh", "-c", command]))))
    };
    let commands: Vec<&str> =
        printed.lines().filter_map(|line| line.trim().strip_prefix("Run ")).collect();
    match commands.iter().copied().all(replays) {
        _ if commands.is_empty() && printed.contains("broken-invariant") => Outcome::BrokenContract,
        _ if commands.is_empty() => Outcome::NoTest,
        true => Outcome::Replayed,
        false => Outcome::NotReplayed,
    }
}

/// Running out of stack or memory is outside a proof.
fn shows_fault(output: &str) -> bool {
    let signs = [
        "Sanitizer",
        "runtime error",
        "uninitialised",
        "unsafe precondition",
        "null pointer dereference",
        "misaligned pointer",
        "with the wrong layout",
        "Assertion `",
    ];
    let excuses = ["stack-overflow", "out of memory", "allocation-size-too-big", "rss limit"];
    signs.iter().any(|sign| output.contains(sign)) && !excuses.iter().any(|it| output.contains(it))
}

fn run(folder: &Path, command: &mut Command) -> Output {
    command
        .current_dir(folder)
        .env_remove("CARGO_TARGET_DIR")
        .env("C_INCLUDE_PATH", vendored::include_path())
        .output()
        .expect("the tool is installed")
}

fn text(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}
