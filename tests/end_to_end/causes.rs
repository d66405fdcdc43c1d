//! Findings that have one cause are one diagnostic, which lies in that function.

use crate::harness::Project;

const SLOT: &str = "pub struct Slot(*mut u8);
impl Slot {
    pub fn new() -> Slot { Slot(Box::into_raw(Box::new(0))) }
    pub fn get(&self) -> u8 { unsafe { *self.0 } }
    pub fn set(&mut self) { unsafe { *self.0 = 1 } }
    pub fn renew(&mut self, make: impl FnOnce() -> u8) {
        drop(unsafe { Box::from_raw(self.0) }); // ALLOW
        self.0 = Box::into_raw(Box::new(make()));
    }
}
impl Drop for Slot { fn drop(&mut self) { drop(unsafe { Box::from_raw(self.0) }) } }";

#[test]
fn the_method_that_breaks_the_invariant_gets_the_one_diagnostic() {
    let project = Project::library(SLOT);
    let text = project.run(&["--report", "report.json"]).stderr;
    assert_eq!(text.matches("error[").count() + text.matches("warning[").count(), 1, "{text}");
    assert!(
        text.contains("--> src/lib.rs:7:") && text.matches("note: also `").count() >= 2,
        "{text}"
    );
    let report: serde_json::Value = project.json("report.json");
    let findings = report["findings"].as_array().unwrap();
    assert!(
        findings.len() >= 3 && findings.iter().all(|it| it["cause"] == "Slot::renew"),
        "{report}"
    );
}

#[test]
fn a_comment_at_the_cause_allows_all_that_follows_from_it() {
    let source = SLOT.replace("ALLOW", "shapecheck: allow(use-after-free, double-free) known");
    let run = Project::library(&source).run(&[]);
    assert!(run.status == 0 && !run.stderr.contains("warning"), "{}", run.stderr);
}

#[test]
fn a_run_that_the_compiler_rejects_is_a_warning_that_says_why() {
    let source = "#[target_feature(enable = \"avx2\")]
    pub fn first(bytes: &[u8]) -> u8 { unsafe { *bytes.get_unchecked(0) } }";
    let run = Project::library(source).run(&[]);
    assert!(run.status == 0 && run.stderr.contains("rustc rejects it"), "{}", run.stderr);
    let run =
        Project::library(&source.replace("target_feature(enable = \"avx2\")", "inline")).run(&[]);
    assert_eq!(run.status, 1, "{}", run.stderr);
}

#[test]
fn functions_that_a_macro_writes_at_one_place_get_one_diagnostic() {
    let source = "macro_rules! getters {
        ($($name:ident)*) => {$(pub fn $name(bytes: &[u8]) -> u8 { unsafe { *bytes.get_unchecked(0) } })*};
    }
    getters!(first head front);";
    let text = Project::library(source).run(&[]).stderr;
    assert_eq!(text.matches("error[").count(), 1, "{text}");
    assert!(text.contains("3 faulty"), "{text}");
}

#[test]
fn the_calls_of_a_dependency_that_makes_an_uninitialised_value_get_one_diagnostic() {
    let manifest = |name: &str| {
        format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n")
    };
    let source = "pub fn one() -> u8 { unsafe { *Box::from_raw(Box::into_raw(old::byte())) } }
        pub fn two() -> u8 { unsafe { *Box::from_raw(Box::into_raw(old::other())) } }";
    let dependency = "#![allow(deprecated, invalid_value)]
        pub fn byte() -> Box<u8> { Box::new(unsafe { std::mem::uninitialized() }) }
        pub fn other() -> Box<u8> { byte() }";
    let dependencies = "[dependencies]\nold = { path = \"old\" }\n[workspace]\nexclude = [\"old\"]";
    let project = Project::library(source)
        .file("Cargo.toml", &(manifest("user") + dependencies))
        .file("old/Cargo.toml", &manifest("old"))
        .file("old/src/lib.rs", dependency);
    let text = project.run(&[]).stderr;
    assert_eq!(text.matches("error[").count(), 1, "{text}");
    assert!(text.contains("in a dependency, in old/src/lib.rs"), "{text}");
    assert!(text.contains("also `uninit-read` at src/lib.rs"), "{text}");
}
