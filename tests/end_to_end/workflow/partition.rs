//! `--partition` and `merge`.

use super::USE_AFTER_FREE;
use super::cache::LIBRARY;
use crate::bad_input::assert_refused;
use crate::harness::Project;

#[test]
fn the_merged_report_is_that_of_one_run() {
    let project = Project::library(LIBRARY);
    for (part, file) in [("1/2", "1.json"), ("2/2", "2.json")] {
        assert_eq!(project.short(&["--partition", part, "--report", file]), (0, String::new()));
    }
    let roots = |file| project.json(file)["partition"]["roots"].as_object().unwrap().len();
    assert_eq!((roots("1.json"), roots("2.json")), (2, 1));
    assert!(project.read("2.json").contains("another partition checks it"));
    let merged = project.run(&["merge", "2.json", "1.json", "-q", "--report", "merged.json"]);
    let whole = project.run(&["-q", "--no-cache", "--report", "whole.json"]);
    assert_eq!((merged.status, merged.stderr), (1, whole.stderr));
    assert_eq!(project.read("merged.json"), project.read("whole.json"));
}

#[test]
fn parts_that_do_not_belong_together_are_refused() {
    let project = Project::empty().file("input.c", USE_AFTER_FREE);
    for (part, file) in [("1/2", "1.json"), ("2/2", "2.json"), ("1/3", "third.json")] {
        project.run(&["c", "input.c", "--partition", part, "--report", file]);
    }
    assert_eq!(project.run(&["merge", "1.json", "2.json"]).status, 1);
    let (newer, other) =
        (r#"{"format": 2}"#, project.read("2.json").replace(env!("CARGO_PKG_VERSION"), "99"));
    let project = (project.file("newer.json", newer).file("other.json", &other))
        .file("whole.json", include_str!("format_1/report.json"))
        .file("input.c", "int main(void) { return 0; }")
        .args(&["merge", "1.json"]);
    assert_refused(&project, &[], &["part 2/2 is missing"]);
    assert_refused(&project, &["1.json"], &["given twice"]);
    assert_refused(&project, &["third.json"], &["one of 3 parts"]);
    assert_refused(&project, &["whole.json"], &["without `--partition`"]);
    assert_refused(&project, &["newer.json"], &["install a newer"]);
    assert_refused(&project, &["other.json"], &["release \"99\" made it"]);
    assert_refused(&project, &["2.json"], &["of other code"]);
    assert_refused(&Project::c(USE_AFTER_FREE), &["--partition", "3/2"], &["K from 1 to N"]);
}
