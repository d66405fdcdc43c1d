//! Misses that no single program shows: those of speed, and of generated code. The others are the
//! known misses of `tests/programs`.

use crate::harness::{MANIFEST, Project};

#[test]
fn a_dependency_that_spells_numbers_as_types_is_not_read() {
    let number = |index| format!("pub type N{index} = {}(){};", "Next<".repeat(64), ">".repeat(64));
    let numbers =
        "pub struct Next<T>(pub T);".to_owned() + &(0..10).map(number).collect::<String>();
    let source =
        "pub fn first() -> u8 { let it = numbers::Next(1); unsafe { *(&raw const it.0) } }";
    let project = Project::library(source)
        .file(
            "Cargo.toml",
            &format!("{MANIFEST}[dependencies]\nnumbers = {{ path = \"numbers\" }}"),
        )
        .file("numbers/Cargo.toml", "[package]\nname = \"numbers\"\nedition = \"2021\"")
        .file("numbers/src/lib.rs", &numbers);
    project.report(&[]).assert_unproved("first", "its types nest too deeply");
}

/// Each starts from nothing, and the cheap ones come first, so a hard proof costs several.
#[test]
fn a_hard_proof_takes_several_attempts() {
    let run = Project::at("tests/programs/families/c/avl/ok.c").run(&["--stats"]);
    assert!(run.stderr.contains("attempts=5 "), "{}", run.stderr);
}
