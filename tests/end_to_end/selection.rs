//! Flags that select more of a program than is checked by default.

use crate::harness::Project;

#[test]
fn a_test_is_no_root_unless_it_is_selected() {
    let report = Project::at("tests/programs/callers/test_as_root.rs").report(&[]);
    assert_eq!(report.verdict, "proved", "{report}");
}

#[test]
fn hashbrown_is_not_replaced_by_its_model_when_it_is_checked() {
    let project = Project::at("tests/programs/containers/hashbrown_model");
    let report = project.report(&["-p", "hashbrown"]);
    assert!(report.confirmed().any(|finding| finding.code == "null-deref"), "{report}");
}
