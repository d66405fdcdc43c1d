//! Flags that change how a proof is found, or show what it took.

use crate::harness::Project;

fn programs() -> [Project; 2] {
    Project::twins_at("tests/programs/precision/sign_of_field.c").map(|project| {
        project.header("tests/programs/prelude.h").header("tests/programs/precision/make.h")
    })
}

#[test]
fn overflow_is_not_assumed_away_where_it_is_defined() {
    let [_, mended] = programs();
    assert_eq!(mended.report(&["--", "-fwrapv"]).verdict, "unproved");
}

#[test]
fn a_technique_that_is_switched_off_hides_no_fault() {
    let [faulty, _] = programs();
    for technique in ["clumping", "guided-join", "decomposition"] {
        faulty.assert_as_marked_with(&["--without", technique]);
    }
}

#[test]
fn stats_show_what_each_root_took() {
    let [_, mended] = programs();
    let stderr = mended.run(&["--stats"]).stderr;
    let line = stderr.lines().find(|line| line.trim_start().starts_with("Stats main:"));
    let names = line.unwrap().split_whitespace().filter_map(|word| Some(word.split_once('=')?.0));
    assert_eq!(Vec::from_iter(names), ["disjuncts", "iterations", "steps", "attempts", "time"]);
}
