//! Checks published crates, and prints for each what is settled, the root causes of the rest and the
//! time; then the totals. `docs/benchmarks.md` has the method.
//!
//! `cargo bench --bench crates -- [--list FILE.tsv] [--binary PATH] [--replay] [NAME]...`

mod replay;
mod report;
mod tally;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use clap::Parser;
use serde::Deserialize;

use self::replay::{Outcome, Replay};
use self::report::Report;
use self::tally::Tally;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Parser)]
struct Arguments {
    /// Check only the crates whose names contain one of these
    names: Vec<String>,
    /// A table with the columns `crate`, `version` and, if wanted, `features`
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/crates/list.tsv"))]
    list: PathBuf,
    /// The build of the tool to measure
    #[arg(long, default_value = env!("CARGO_BIN_EXE_cargo-shapecheck"))]
    binary: PathBuf,
    /// Also run the test of each error, under a sanitizer or Valgrind
    #[arg(long)]
    replay: bool,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Deserialize)]
struct Crate {
    #[serde(rename = "crate")]
    name: String,
    version: String,
    /// Separated by commas; `-` is none.
    #[serde(default)]
    features: String,
}

fn main() -> ExitCode {
    run(&Arguments::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

fn run(arguments: &Arguments) -> Result<ExitCode> {
    let Arguments { names, list, binary, replay, .. } = arguments;
    let unreadable = |path: &Path, cause: &dyn Error| format!("`{}`: {cause}", path.display());
    let binary = binary.canonicalize().map_err(|cause| unreadable(binary, &cause))?;
    let mut crates = read_list(list).map_err(|cause| unreadable(list, &cause))?;
    crates.retain(|it| names.is_empty() || names.iter().any(|name| it.name.contains(name)));
    if crates.is_empty() {
        return Err(format!("no crate of `{}` is selected", list.display()).into());
    }

    let (mut total, mut failures, mut outcomes) = (Tally::default(), 0, Vec::new());
    for krate in &crates {
        let package = format!("{}@{}", krate.name, krate.version);
        match check(&binary, krate, &package, *replay) {
            Ok((tally, replays)) => {
                println!("{package}: {tally}");
                replays.iter().for_each(|it| println!("{:>12} {}", it.outcome, it.subject));
                outcomes.extend(replays.iter().map(|it| it.outcome));
                total.add(tally);
            }
            Err(cause) => {
                println!("{package}: not checked: {cause}\n");
                failures += 1;
            }
        }
    }
    println!("All: {total}");
    // A crate that could not be checked counts as one of which nothing is settled.
    let (count, mean) = (crates.len(), 100.0 * total.shares / crates.len() as f64);
    println!("Crates: {count}, {} wholly settled, {failures} not checked", total.whole);
    println!("Mean share of a crate that is settled: {mean:.0}%");
    let all = [Outcome::Shown, Outcome::NotShown, Outcome::Broken, Outcome::NoTest];
    for outcome in all.into_iter().filter(|_| *replay) {
        println!("Errors, {outcome}: {}", outcomes.iter().filter(|it| **it == outcome).count());
    }
    Ok(ExitCode::from(u8::from(failures > 0 || outcomes.iter().any(|it| *it != Outcome::Shown))))
}

fn read_list(path: &Path) -> csv::Result<Vec<Crate>> {
    csv::ReaderBuilder::new()
        .delimiter(b'\t')
        .quoting(false)
        .from_path(path)?
        .deserialize()
        .collect()
}

/// Checks the crate from a new package that depends on it. The time leaves out the download.
fn check(
    binary: &Path,
    krate: &Crate,
    package: &str,
    replays: bool,
) -> Result<(Tally, Vec<Replay>)> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("crates").join(package);
    if folder.exists() {
        std::fs::remove_dir_all(&folder)?;
    }
    std::fs::create_dir_all(folder.join("src"))?;
    let Crate { name, version, features } = krate;
    let features: Vec<_> = features.split(',').filter(|it| !["", "-"].contains(it)).collect();
    let manifest = format!(
        "[package]\nname = 'user'\nedition = '2021'\n[workspace]\n\
         [dependencies]\n{name} = {{ version = '={version}', features = {features:?} }}\n"
    );
    std::fs::write(folder.join("Cargo.toml"), manifest)?;
    std::fs::write(folder.join("src/lib.rs"), "")?;
    complete(Command::new(env!("CARGO")).args(["fetch", "--quiet"]), &folder)?;

    let start = Instant::now();
    let flags = ["-p", package, "--target-dir=target", "--report=report.json", "--quiet"];
    let statuses = complete(
        Command::new(binary).args(flags).args(replays.then_some("--emit-tests")),
        &folder,
    )?;
    let seconds = start.elapsed().as_secs_f64();
    let report: Report = serde_json::from_slice(&std::fs::read(folder.join("report.json"))?)?;
    if report.functions.is_empty() {
        return Err("its report lists no function".into());
    }
    Ok((Tally::of(&report, seconds), replay::replay(&statuses, &folder)?))
}

/// Gives its standard error. Status 1 is a finding, and so no failure.
fn complete(command: &mut Command, folder: &Path) -> Result<String> {
    let output = command.current_dir(folder).stdin(Stdio::null()).output()?;
    match output.status.code() {
        Some(0 | 1) => Ok(String::from_utf8_lossy(&output.stderr).into()),
        _ => {
            Err(format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr).trim())
                .into())
        }
    }
}
