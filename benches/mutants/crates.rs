//! Slips published crates. A mutant on which the crate's own tests fault must not be settled as correct.

use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_metadata::MetadataCommand;

use crate::report::Report;
use crate::slips::{Mutant, buffer_mutants};
use crate::{MANIFEST, Outcome, run, shows_fault, text};

pub const RELEASES: &[(&str, &str)] = &[
    ("smallvec", "1.15.1"),
    ("thin-vec", "0.2.21"),
    ("arrayvec", "0.7.9"),
    ("itoa", "1.0.19"),
    ("slab", "0.4.12"),
    ("typed-arena", "2.0.2"),
];

/// Judges `count` mutants of the release, evenly spread. They take turns in one copy, which keeps builds short.
pub fn outcomes(name: &str, version: &str, count: usize) -> Vec<Outcome> {
    let folder = &copy(name, version);
    assert_eq!(faults(folder), Some(false), "the tests of `{name}` should build and not fault");
    let original = check(folder).expect("the release can be checked");
    let all = all_mutants(folder);
    let count = count.min(all.len());
    let outcome = |index: usize| {
        let (path, mutant) = &all[index * all.len() / count];
        let source = std::fs::read(path).expect("the file was read before");
        std::fs::write(path, &mutant.source).expect("the copy can be written");
        let outcome = match faults(folder) {
            None => Outcome::Invalid,
            Some(false) => Outcome::NotSeenToFault,
            Some(true) => check(folder).map_or(Outcome::Crash, |it| judge(&it, &original)),
        };
        std::fs::write(path, source).expect("the copy can be written");
        if outcome > Outcome::NotSeenToFault {
            println!("{outcome:?}: {}:{}, {}", path.display(), mutant.line, mutant.slip);
        }
        outcome
    };
    (0..count).map(outcome).collect()
}

/// Some releases have faults of their own, which say nothing of a slip.
fn judge(mutant: &Report, original: &Report) -> Outcome {
    let mut gained = mutant.findings.iter().filter(|it| !original.findings.contains(it));
    if gained.any(|it| it.certainty == "confirmed") {
        Outcome::Confirmed
    } else if mutant.functions.iter().any(|it| mutant.obstacle(it).is_some()) {
        Outcome::Unproved
    } else {
        Outcome::Unsound
    }
}

/// Gives the folder of the copy, which is a workspace of its own.
fn copy(name: &str, version: &str) -> PathBuf {
    let user = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mutants-{name}"));
    let _ = std::fs::remove_dir_all(&user);
    std::fs::create_dir_all(user.join("src")).expect("the target folder can be written");
    let manifest = format!("{MANIFEST}[dependencies]\n{name} = '={version}'\n");
    std::fs::write(user.join("Cargo.toml"), manifest).expect("the folder was made");
    std::fs::write(user.join("src/lib.rs"), "").expect("the folder was made");
    let metadata = MetadataCommand::new().current_dir(&user).exec().expect("cargo fetches it");
    let package = metadata.packages.iter().find(|it| it.name == name).expect("it was asked for");
    let source = package.manifest_path.parent().expect("a manifest is in a folder");
    let copied = run(&user, Command::new("cp").arg("-R").arg(source).arg(name));
    assert!(copied.status.success(), "{}", text(&copied));
    let manifest = std::fs::read_to_string(&package.manifest_path).expect("cargo has read it");
    std::fs::write(user.join(name).join("Cargo.toml"), manifest + "\n[workspace]\n")
        .expect("the copy can be written");
    user.join(name)
}

fn all_mutants(folder: &Path) -> Vec<(PathBuf, Mutant)> {
    let pattern = format!("{}/src/**/*.rs", glob::Pattern::escape(&folder.to_string_lossy()));
    let paths = glob::glob(&pattern).expect("the pattern is valid").flatten();
    let is_code =
        |path: &PathBuf| path.file_stem().is_some_and(|stem| stem != "test" && stem != "tests");
    let of_file = |path: PathBuf| {
        let mutants = buffer_mutants(&std::fs::read_to_string(&path).expect("the source is text"));
        mutants.into_iter().map(move |mutant| (path.clone(), mutant))
    };
    paths.filter(is_code).flat_map(of_file).collect()
}

/// Whether the crate's tests fault under AddressSanitizer. `None` if they do not build.
fn faults(folder: &Path) -> Option<bool> {
    let test = |seconds: &str, last: &[&str]| {
        let mut cargo = Command::new("timeout");
        cargo.args([seconds, env!("CARGO"), "test", "--tests", "--no-fail-fast"]);
        // With a target, the flags leave build scripts and macros alone.
        cargo.args(["--target=host-tuple", "--target-dir=native"]).args(last);
        // The tests of an old release may break a newer lint.
        let flags = "-Zsanitizer=address -Cdebuginfo=0 --cap-lints=allow";
        cargo.env("RUSTC_BOOTSTRAP", "1").env("RUSTFLAGS", flags);
        // The tests forget values on purpose.
        cargo.env("ASAN_OPTIONS", "detect_leaks=0:symbolize=0:hard_rss_limit_mb=2000");
        run(folder, cargo.env("RUST_BACKTRACE", "0"))
    };
    let is_built = test("900", &["--no-run"]).status.success();
    is_built.then(|| shows_fault(&text(&test("20", &["--", "--nocapture"]))))
}

fn check(folder: &Path) -> Option<Report> {
    let mut check = Command::new(env!("CARGO_BIN_EXE_cargo-shapecheck"));
    let status = run(folder, check.args(["--report=report.json", "--quiet"])).status;
    matches!(status.code(), Some(0 | 1)).then(|| {
        let report = std::fs::read(folder.join("report.json")).expect("there is a report");
        serde_json::from_slice(&report).expect("a report is JSON")
    })
}
