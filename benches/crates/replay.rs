//! Runs the test that `--emit-tests` writes for each error, natively, by the command that comes with it.

use std::fmt;
use std::path::Path;
use std::process::{Command, Stdio};

/// What a sanitizer, Valgrind, std's own checks or a test's support code say of a fault.
const SIGNS: [&str; 11] = [
    "Assertion `",
    "Sanitizer",
    "uninitialised value",
    "Invalid read",
    "unsafe precondition",
    "null pointer dereference",
    "misaligned pointer",
    "invalid enum",
    "attempted to leave type",
    "unsound: ",
    "SIGSEGV",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Shown,
    /// The test passes, so the error is false or the fault is one that only Miri sees.
    NotShown,
    Broken,
    NoTest,
}

pub struct Replay {
    /// The code and the place of the error.
    pub subject: String,
    pub outcome: Outcome,
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Outcome::Shown => "shown",
            Outcome::NotShown => "not shown",
            Outcome::Broken => "broken test",
            Outcome::NoTest => "no test",
        })
    }
}

/// `statuses` is what the check printed. A leak is no error.
pub fn replay(statuses: &str, folder: &Path) -> std::io::Result<Vec<Replay>> {
    let (mut replays, mut subject) = (Vec::new(), "");
    for line in statuses.lines().map(str::trim) {
        let outcome = if let Some(rest) = line.strip_prefix("Wrote ") {
            subject = rest.split_once(" for ").map_or(rest, |it| it.1);
            continue;
        } else if let Some(rest) = line.strip_prefix("No test for ") {
            subject = rest;
            Outcome::NoTest
        } else if let Some(command) = line.strip_prefix("Run ").filter(|_| !is_leak(subject)) {
            run(command, folder)?
        } else {
            continue;
        };
        replays.extend((!is_leak(subject)).then(|| Replay { subject: subject.into(), outcome }));
    }
    Ok(replays)
}

fn is_leak(subject: &str) -> bool {
    subject.contains("`memory-leak`")
}

fn run(command: &str, folder: &Path) -> std::io::Result<Outcome> {
    let mut shell = Command::new("timeout");
    shell.args(["600", "sh", "-c", command]).current_dir(folder).env_remove("CARGO_TARGET_DIR");
    let output = shell.stdin(Stdio::null()).output()?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    Ok(match output.status.success() {
        _ if !text.contains("running 1 test") => Outcome::Broken,
        true => Outcome::NotShown,
        false if SIGNS.iter().any(|sign| text.contains(sign)) => Outcome::Shown,
        false => Outcome::Broken,
    })
}
