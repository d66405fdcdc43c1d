//! What the runs of a program printed, in a form that is the same on every machine.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use libtest_mimic::Failed;
use snapbox::{Assert, Data};

use crate::command::Run;
use crate::report::Report;

#[derive(Default)]
pub struct Snapshot {
    /// The title and the text of each run.
    sections: Vec<(String, String)>,
}

impl Snapshot {
    pub fn add(&mut self, title: &str, run: &Run, folder: &Path) {
        let text = match &run.report {
            Some(report) => diagnostics(&run.stderr, folder) + &verdicts(report),
            // The text of a crash has addresses and the ids of threads.
            None => "There is no report.\n".to_owned(),
        };
        let text = match self.sections.iter().find(|section| section.1 == text) {
            Some((earlier, _)) => format!("The same as `{earlier}`.\n"),
            None => text,
        };
        self.sections.push((title.to_owned(), text));
    }

    /// With `SNAPSHOTS=overwrite`, writes the file instead.
    pub fn compare(&self, path: &Path) -> Result<(), Failed> {
        let sections = self.sections.iter().map(|(title, text)| format!("=== {title}\n{text}"));
        let actual = sections.collect::<Vec<_>>().join("\n");
        // In a raw snapshot, the `...` of a diagnostic is no wildcard.
        let expected = Data::read_from(path, None).raw();
        Ok(Assert::new().action_env("SNAPSHOTS").try_eq(None, actual.into(), expected)?)
    }
}

/// The summary has a time, and `verdicts` gives its counts and the assumptions in more detail.
fn diagnostics(stderr: &str, folder: &Path) -> String {
    let is_status =
        |line: &str| ["    Finished ", "    Assuming "].iter().any(|it| line.starts_with(it));
    let lines = stderr.lines().filter(|line| !is_status(line));
    let text: String = lines.map(|line| format!("{}\n", line.trim_end())).collect();
    text.replace(&format!("{}/", folder.display()), "").replace(env!("CARGO_MANIFEST_DIR"), "$ROOT")
}

/// A line for each function, with the numbers of its assumptions, and then those assumptions.
fn verdicts(report: &Report) -> String {
    let all = report.functions.iter().flat_map(|function| &function.assumptions);
    let assumptions: BTreeSet<_> = all.collect();
    let numbered = || (1..).zip(&assumptions);
    let mut text = String::new();
    for function in &report.functions {
        let own = numbered().filter(|(_, assumption)| function.assumptions.contains(assumption));
        let numbers: String = own.map(|(number, _)| format!(" [{number}]")).collect();
        writeln!(text, "{:8} {}{numbers}", function.verdict, function.name).unwrap();
    }
    for (number, assumption) in numbered() {
        writeln!(text, "[{number}] assumes: {assumption}").unwrap();
    }
    text
}
