//! Runs the cases against the real std. These runs decide where arguments panic and lie.

use std::path::Path;
use std::process::Command;

use crate::Log;
use crate::table::{Case, Leeway};

pub struct Run {
    /// What `run_plan` takes to make this run again.
    pub plan: u64,
    /// Whether an argument panics or lies.
    pub is_disturbed: bool,
    pub description: String,
    pub log: Log,
}

/// The runs of each case.
pub fn runs(folder: &Path, source: &str, cases: &[Case]) -> Result<Vec<Vec<Run>>, String> {
    let rows = Vec::from_iter(cases.iter().map(|it| (it.ranges(), it.leeway != Leeway::Unordered)));
    let main = include_str!("program/explore.rs");
    let program = format!("{source}{main}const CASES: &[([u8; 5], bool)] = &{rows:?};");
    std::fs::write(folder.join("main.rs"), program).unwrap();
    // The interpreter's simplest run is that of a release build, in which overflow wraps.
    let flags = ["--edition=2021", "-Awarnings", "-Cdebug-assertions=off", "--cfg=native"];
    output(Command::new("rustc").args(flags).args(["--error-format=short", "main.rs"]).current_dir(folder))?;

    let mut runs = Vec::from_iter(cases.iter().map(|_| Vec::new()));
    for line in output(&mut Command::new(folder.join("main")))?.lines() {
        let mut fields = line.split('\t');
        let mut next = || fields.next().unwrap();
        let (case, plan): (usize, _) = (next().parse().unwrap(), next().parse().unwrap());
        let (is_disturbed, description) = (next().parse().unwrap(), next().into());
        let log = fields.map(String::from).collect();
        runs[case].push(Run { plan, is_disturbed, description, log });
    }
    assert!(runs.iter().all(|runs| !runs.is_empty()));
    Ok(runs)
}

fn output(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    if output.status.success() {
        return Ok(text);
    }
    let (last, errors) = (text.lines().last(), String::from_utf8_lossy(&output.stderr));
    Err(format!("{command:?} fails after the run {last:?}:\n{errors}"))
}
