//! Libraries for which `unproved` is the right answer: they are neither faulty nor correct.

use crate::harness::Project;

#[test]
fn a_fault_that_depends_on_the_guessed_caller_is_not_reported() {
    let report = Project::at("tests/end_to_end/sources/faults_of_some_callers.c").report(&[]);
    assert!(report.findings.is_empty(), "{report}");
    let proved = report.functions.iter().filter(|function| function.verdict != "unproved");
    assert_eq!(proved.map(|function| &function.name).collect::<Vec<_>>(), ["release"], "{report}");
    report.assert_unproved("positive", "given the inferred precondition of `positive`");
}

#[test]
fn a_precondition_whose_states_cannot_be_listed_proves_nothing() {
    let report = Project::at("tests/end_to_end/sources/unlistable_preconditions.c").report(&[]);
    report.assert_unproved("never", "no state");
    report.assert_unproved("crossed", "no state");
    report.assert_unproved("too_late", "no state");
    report.assert_unproved("graph", "set parameter");
    report.assert_unproved("only_checked", "broken-invariant");
}
