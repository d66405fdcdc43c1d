//! Rust programs must give the same values in the interpreter as when rustc compiles them.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use shapecheck_interp::{self as interp, End, Simplest};
use shapecheck_ir::Root;

mod support;

#[test]
fn the_language_means_what_rustc_says() {
    compare("language", include_str!("programs/language.rs"));
}

#[test]
fn the_models_do_what_std_does() {
    compare("library", include_str!("programs/library.rs"));
}

#[test]
fn the_collections_do_what_those_of_std_do() {
    compare("collections", include_str!("programs/collections.rs"));
}

/// Compares the results of the functions whose names start with `t_`.
fn compare(name: &str, source: &str) {
    let folder = support::folder(name);
    let declared = source.lines().filter_map(|line| line.strip_prefix("pub fn ")?.split_once('('));
    let functions: Vec<&str> = declared.map(|(name, _)| name).collect();
    assert!(!functions.is_empty());
    assert_eq!(interpreted(&folder, source, &functions), native(&folder, source, &functions));
}

fn native(folder: &Path, source: &str, functions: &[&str]) -> String {
    let calls: Vec<_> =
        functions.iter().map(|name| format!("println!(\"{name} {{}}\", {name}());")).collect();
    std::fs::write(folder.join("main.rs"), format!("{source}fn main() {{ {} }}", calls.concat()))
        .unwrap();
    let compiled = Command::new("rustc")
        .args(["--edition=2021", "-Awarnings", "main.rs"])
        .current_dir(folder)
        .status();
    assert!(compiled.unwrap().success());
    let output = Command::new(folder.join("main")).output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

fn interpreted(folder: &Path, source: &str, functions: &[&str]) -> String {
    let mut program =
        support::lower(folder, &source.replace("\npub fn ", "\n#[no_mangle] pub fn "));
    let root = |&name: &&str| Root::new(name, program.function_for_symbol(name));
    program.roots = functions.iter().map(root).collect();
    shapecheck_ir::verify(&program).unwrap();
    shapecheck_interp::prepare(&mut program);

    let mut results = String::new();
    for Root { name, function, .. } in &program.roots {
        let run = interp::run(&program, *function, &mut Simplest, 1_000_000);
        let End::Returned(Some(value)) = run.end else { panic!("`{name}` ends in {:?}", run.end) };
        assert!(!run.approximate && run.leaks.is_empty(), "`{name}` guesses or leaks: {run:?}");
        writeln!(results, "{name} {}", value.bits).unwrap();
    }
    results
}
