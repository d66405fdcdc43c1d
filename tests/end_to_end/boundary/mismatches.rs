//! Declarations that disagree with the other language, and that nothing uses.

use crate::harness::Project;

#[test]
fn a_binding_may_say_less_and_an_unused_mismatch_is_a_warning() {
    let project = Project::at("tests/end_to_end/sources/binding_styles");
    let report = project.report(&[]);
    let mismatches = report.findings.iter().filter(|finding| finding.code == "ffi-mismatch");
    let found: Vec<_> = mismatches.map(|it| format!("{}: {}", it.level, it.message)).collect();
    let expected = [
        "`deep`: the field `wide` of `Inner` is `i32` (4 bytes) in Rust, but is `long long` (8 bytes) in C",
        "`unused`: parameter 1 is `i32` (4 bytes) in Rust, but is `long long` (8 bytes) in C",
        "`unordered`: `Unordered` has no fixed layout, for want of `repr(C)`, in Rust, but has one in C",
    ];
    assert_eq!(found, expected.map(|text| format!("warning: Rust and C disagree about {text}")));

    let shown = project.run(&[]).stderr;
    for side in ["pub fn unused(value: i32);", "void unused(long long value)"] {
        assert!(shown.contains(side), "{shown}");
    }
}
