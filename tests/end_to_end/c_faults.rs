//! The programs of `tests/programs/c_faults` under other conditions. Their proofs must fail too,
//! and not only their runs.

use std::path::Path;

use crate::harness::Project;

/// Branches on a float before `main`, so that no run confirms anything and the proof stands alone.
const NO_CONFIRMATION: &str = "
double real = 1; int side;
__attribute__((constructor)) static void blur(void) { if (real * 2 > 3) side = 1; }";

#[test]
fn the_proof_fails_on_each_kind_of_fault() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs/c_faults");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let programs: Vec<_> = paths.filter(|it| it.extension().is_some_and(|it| it == "c")).collect();
    assert!(!programs.is_empty());
    for path in programs {
        let report = Project::at(&path).file("blur.c", NO_CONFIRMATION).report(&["blur.c"]);
        assert_eq!(report.verdict, "unproved", "{}\n{report}", path.display());
    }
}

#[test]
fn allocation_succeeds_on_request() {
    let project = Project::at("tests/programs/c_faults/unchecked_malloc.c");
    assert_eq!(project.report(&["--assume-malloc-succeeds"]).confirmed().count(), 0);
}
