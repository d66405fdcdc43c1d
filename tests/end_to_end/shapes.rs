//! `shapes` prints checkers that compile without a warning, are proved when they are pasted back in,
//! and are strong enough to catch a twin that breaks the structure.
//!
//! The programs are in `sources/shapes`, where `// CHECKERS` marks the place for them.

use crate::contracts::{cargo, compile_strictly, library};
use crate::harness::{Project, read, twins};

const CHECKERS: &str = "// CHECKERS";
/// A line with one of these names a checker, and is left out until there is one.
const CONTRACT_SIGNS: [&str; 3] = ["SHAPECHECK_CHECK", "shapecheck::invariant!", "(void)is_"];

fn without_contracts(source: &str) -> String {
    let is_contract = |line: &str| CONTRACT_SIGNS.iter().any(|sign| line.contains(sign));
    source.lines().filter(|line| !is_contract(line)).collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn printed(project: Project, arguments: &[&str]) -> String {
    let run = project.run(arguments);
    assert!(run.status == 0 && !run.stderr.contains("note:"), "{}", run.stderr);
    println!("{}", run.stdout);
    run.stdout
}

/// The faulty and the mended program, with the checkers and the contracts.
fn pasted(source: &str, checkers: &str) -> [String; 2] {
    twins(source).map(|twin| twin.replace(CHECKERS, checkers))
}

#[track_caller]
fn round_trip_c(name: &str) -> String {
    let source = read(format!("tests/end_to_end/sources/shapes/{name}"));
    let project =
        |source: &str| Project::empty().header("tests/programs/prelude.h").file("input.c", source);
    let plain = project(&without_contracts(&twins(&source)[1]));
    let checkers = printed(plain, &["shapes", "input.c"]);
    let [faulty, mended] =
        pasted(&source, &checkers).map(|source| project(&source).args(&["c", "input.c"]));
    compile_strictly(&mended, &["-c", "input.c"]);
    mended.assert_as_marked();
    faulty.assert_as_marked();
    checkers
}

#[track_caller]
fn round_trip_rust(name: &str) -> String {
    let source = &read(format!("tests/end_to_end/sources/shapes/{name}"));
    let checkers = printed(library(&without_contracts(&twins(source)[1])), &["shapes"]);
    let [faulty, mended] = pasted(source, &checkers).map(|source| library(&source));
    let messages = cargo(&mended, &["check"]);
    assert!(!messages.contains("warning:"), "{messages}");
    mended.assert_as_marked();
    faulty.assert_as_marked();
    checkers
}

#[test]
fn a_doubly_linked_list_in_c() {
    let checkers = round_trip_c("doubly_linked_list.c");
    assert!(checkers.contains("node->prev == prev && is_item(node->next, node)"));
}

#[test]
fn a_tagged_union_in_c() {
    let checkers = round_trip_c("tagged_union.c");
    assert!(checkers.contains("is_expr(node->as.sum.left)"));
}

#[test]
fn a_list_of_embedded_lists_in_c() {
    round_trip_c("embedded_lists.c");
}

#[test]
fn a_queue_with_a_tail_in_c() {
    round_trip_c("queue_with_tail.c");
}

#[test]
fn a_ring_in_c() {
    round_trip_c("ring.c");
}

#[test]
fn a_generic_list_of_non_null_pointers_in_rust() {
    let checkers = round_trip_rust("generic_list.rs");
    assert!(!checkers.contains("value"), "the payload is left out");
}

#[test]
fn an_enum_with_data_in_rust() {
    round_trip_rust("enum_with_data.rs");
}

#[test]
fn a_program_with_no_structure_prints_no_source() {
    let run = Project::empty().file("input.c", "int main(void) {}").run(&["shapes", "input.c"]);
    assert_eq!((run.status, &*run.stdout), (0, ""));
    assert!(run.stderr.contains("no linked structure"), "{}", run.stderr);
}
