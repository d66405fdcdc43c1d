//! C programs with a `main`, against `gcc -fanalyzer`.

use std::path::{Path, PathBuf};

use crate::measure::{Cost, Target, command, median, print_row, run, shapecheck, write};
use crate::twins::twins;
use crate::vendored;

const RUNS: usize = 3;

pub fn against_gcc(folder: &Path) {
    let Some(list) = std::env::var_os("SVCOMP_TASKS") else {
        return println!("| SV-COMP and the papers: `SVCOMP_TASKS` is not set |");
    };
    let list = std::fs::read_to_string(list).expect("`SVCOMP_TASKS` names a text file");
    let (mut ours, mut gcc) = (Vec::new(), Vec::new());
    for task in list.lines() {
        let Some(seconds) = answer(folder, &[task, "--sv-comp"], &["-m32"]) else { continue };
        let flags =
            ["-fanalyzer", "-m32", "-w", "-Wanalyzer-malloc-leak", "-S", "-o", "task.s", task];
        ours.push((seconds, PathBuf::from(task)));
        gcc.push(fastest(|| run(&mut command("gcc", folder, &flags))));
    }
    let gcc = median(gcc.into_iter());
    let name = format!("Median of {} SV-COMP tasks, against `gcc -fanalyzer`", ours.len());
    print_row(&name, [median(ours.iter().map(|task| task.0)), gcc], "s", Target::AtMost(0.5));
    for (kind, times) in [("task", ours), ("program of the papers", papers(folder))] {
        let slowest = times.iter().max_by(|a, b| a.0.total_cmp(&b.0)).expect("some are answered");
        let name = slowest.1.file_stem().unwrap_or_default().display();
        print_row(
            &format!("Slowest {kind}, `{name}`"),
            [slowest.0, gcc],
            "s",
            Target::AtMost(40.0),
        );
    }
}

/// The time of each mended twin.
fn papers(folder: &Path) -> Vec<(f64, PathBuf)> {
    let papers = format!("{}/tests/programs/papers", env!("CARGO_MANIFEST_DIR"));
    let paths = glob::glob(&format!("{}/*/*.c", glob::Pattern::escape(&papers)));
    let time = |path: PathBuf| {
        let [_, mended] = twins(&std::fs::read_to_string(&path).expect("the program is text"));
        write(&folder.join("mended.c"), &mended);
        let beside = path.with_file_name("").display().to_string();
        // The definitions give `sequence.c` its largest size.
        let flags = ["-I", &papers, "-I", &beside, "-DAVL", "-DINSERTIONS=32"];
        let seconds = answer(folder, &["mended.c"], &flags);
        (seconds.unwrap_or_else(|| panic!("`{}` is not proved", path.display())), path)
    };
    paths.expect("the pattern is valid").flatten().map(time).collect()
}

/// The seconds until the program is proved or found faulty, if it is.
fn answer(folder: &Path, arguments: &[&str], flags: &[&str]) -> Option<f64> {
    let mut check = shapecheck(folder, &["c", "--no-cache", "--report=report.json"]);
    check.args(arguments).arg("--").args(flags).env("C_INCLUDE_PATH", vendored::include_path());
    let seconds = fastest(|| run(&mut check));
    let report = std::fs::read(folder.join("report.json")).expect("there is a report");
    let report: serde_json::Value = serde_json::from_slice(&report).expect("a report is JSON");
    (report["verdict"] != "unproved").then_some(seconds)
}

fn fastest(mut measure: impl FnMut() -> Cost) -> f64 {
    (0..RUNS).map(|_| measure().seconds).fold(f64::INFINITY, f64::min)
}
