//! Pointers, symbols and panics that cross between Rust and C, and the models of the C library.

mod capture;
mod declared;
mod libc;
mod mismatches;
mod ownership;

use crate::cargo_builds::BUILD_SCRIPT;
use crate::harness::{MANIFEST, Project, Report, twins};

/// A library with these files, whose build script compiles those that are C.
fn mixed(files: &[(&str, &str)]) -> Project {
    let names: Vec<_> = files.iter().map(|file| file.0).filter(|it| it.ends_with(".c")).collect();
    let project = Project::empty()
        .file("Cargo.toml", MANIFEST)
        .file("build.rs", BUILD_SCRIPT)
        .file("files.txt", &names.join(" "));
    files.iter().fold(project, |project, (name, text)| project.file(name, text))
}

/// In the faulty form, each marked fault is confirmed and nothing else is. The mended one is proved.
#[track_caller]
fn assert_each_twin(files: &[(&str, &str)], make: impl Fn(&[(&str, &str)]) -> Project) -> Report {
    let forms: Vec<_> = files.iter().map(|(name, text)| (*name, twins(text))).collect();
    let [faulty, mended] = [0, 1].map(|form| -> Vec<_> {
        forms.iter().map(|(name, texts)| (*name, &*texts[form])).collect()
    });
    assert_exactly_as_marked(&make(&faulty), &faulty);
    make(&mended).assert_as_marked()
}

#[track_caller]
fn assert_exactly_as_marked(project: &Project, files: &[(&str, &str)]) -> Report {
    let report = project.report(&[]);
    assert!(report.confirmed().all(|finding| project.is_marked(finding)), "{report}");
    for (name, text) in files {
        for (number, _) in (1..).zip(text.lines()).filter(|(_, line)| line.contains("//~")) {
            let mut places = report.confirmed().map(|finding| &finding.location);
            let is_found = places.any(|it| it.file.ends_with(name) && it.line == number);
            assert!(is_found, "the fault at {name}:{number} is not confirmed\n{report}");
        }
    }
    report
}
