//! Contracts and side files that are refused, and what contracts do to a normal build.

use std::path::Path;
use std::process::Command;

use crate::bad_input::assert_refused;
use crate::cargo_builds::BUILD_SCRIPT;
use crate::harness::{MANIFEST, Project, read, twins};

const CONTRACTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/contracts");

/// A library that depends on the `shapecheck` crate.
pub fn library(source: &str) -> Project {
    let manifest = format!("{MANIFEST}[dependencies]\nshapecheck = {{ path = {CONTRACTS:?} }}\n");
    Project::library(source).file("Cargo.toml", &manifest)
}

fn c(source: &str) -> Project {
    Project::c(&format!("#include <stdlib.h>\n#include <shapecheck.h>\n{source}"))
}

/// Runs cargo in the project, as its user would, and gives all that it prints.
#[track_caller]
pub fn cargo(project: &Project, arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO"));
    command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("native"));
    succeed(command.args(arguments).current_dir(&project.root))
}

/// Compiles a file with every usual warning as an error.
#[track_caller]
pub fn compile_strictly(project: &Project, arguments: &[&str]) {
    let mut command = Command::new("cc");
    command.args(["-Wall", "-Wextra", "-pedantic", "-Werror", "-I", shapecheck::INCLUDE_DIR]);
    succeed(command.args(arguments).current_dir(&project.root));
}

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{text}");
    text
}

#[test]
fn malformed_c_contracts_are_refused() {
    let refused = |body: &str, words: &[&str]| {
        assert_refused(&c(&format!("int main(int n, char **p) {{ {body} }}")), &[], words);
    };
    refused("SHAPECHECK_CHECK(n++);", &["input.c:3", "side effect"]);
    refused("SHAPECHECK_ENSURES(*p = 0);", &["side effect"]);
    refused("SHAPECHECK_ENSURES_RESULT(long r, r);", &["`main` returns `int`, not `long`"]);
    refused("SHAPECHECK_ENSURES_RESULT(n, n);", &["declaration"]);
    refused("SHAPECHECK_REQUIRES(absent);", &["does not compile", "absent"]);
}

#[test]
fn a_checker_that_writes_is_an_error_in_every_format() {
    let project = c("struct node { struct node *next; int seen; };
        static int is_list(struct node *node) {
            if (!node) return 1;
            node->seen = 1;
            return is_list(node->next);
        }
        int main(void) { struct node node = {0}; SHAPECHECK_CHECK(is_list(&node)); }");
    for format in ["human", "short"] {
        let run = project.run(&["--message-format", format, "--report", "report.json"]);
        assert_eq!(run.status, 2, "{}", run.stderr);
        for words in ["error[shapecheck::invalid-checker]", "`is_list`", "input.c:6:"] {
            assert!(run.stderr.contains(words), "{}", run.stderr);
        }
    }
    assert!(!project.root.join("report.json").exists());
    let run = project.run(&["--message-format", "json"]);
    let lines: Vec<serde_json::Value> =
        run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((run.status, &lines[0]["message"]["spans"][0]["line_start"]), (2, &6.into()));
    assert_eq!(lines[1]["success"], false);
}

#[test]
fn a_checker_that_ends_the_run_proves_nothing() {
    let project = c("static int stops(void) { abort(); }
        int main(void) { SHAPECHECK_CHECK(stops()); return *(int *)NULL; }");
    assert_ne!(project.run(&["-D", "unproved"]).status, 0);
}

#[test]
fn bad_side_files_are_refused() {
    let project = |side: &str| {
        let [_, mended] = Project::twins_at("tests/programs/contracts/side_file.c");
        mended.file("side.c", &format!("#include <shapecheck.h>\n{side}"))
    };
    let refused =
        |side, words| assert_refused(&project(side), &["--contracts=input.c=side.c"], words);
    refused("SHAPECHECK_CONTRACT(revers)(void) {}", &["side.c:2", "`revers`", "`input.c`"]);
    refused("SHAPECHECK_CONTRACT(push)(int n) {}", &["`push` takes `(struct node *)`", "`(int)`"]);
    refused("SHAPECHECK_CONTRACT(push)(void) {}", &["`push` takes"]);
    refused(
        "SHAPECHECK_CONTRACT(main)(void) { SHAPECHECK_ENSURES_RESULT(char *r, r); }",
        &["`main` returns `int`"],
    );
    refused("SHAPECHECK_CONTRACT(main)(void) { for (;;); }", &["only contracts"]);
    refused("SHAPECHECK_CONTRACT(main)(void) { exit(0); }", &["only contracts"]);
    refused("int broken = ;", &["with its side file", "side.c:2"]);
    let refused = |flag, words| assert_refused(&project(""), &["--contracts", flag], words);
    refused("input.c=absent.c", &["side file", "absent.c"]);
    refused("absent.c=side.c", &["absent.c"]);
    refused("side.c=input.c", &["`side.c`, which is not being checked"]);
    refused("side.c", &["list.c=list_contracts.c"]);
}

/// A package whose build script compiles `native.c`.
fn package(metadata: &str) -> Project {
    Project::library(
        "extern \"C\" { fn sign(n: i32) -> i32; }
        pub fn call(n: i32) -> i32 { unsafe { sign(n) } }",
    )
    .file("Cargo.toml", &format!("{MANIFEST}[package.metadata.shapecheck]\n{metadata}"))
    .file("build.rs", BUILD_SCRIPT)
    .file("files.txt", "native.c")
    .file("native.c", "int sign(int n) { return n < 0 ? -1 : n > 0 ? 1 : 0; }")
}

#[test]
fn bad_manifests_are_refused() {
    assert_refused(&package("contract = {}"), &[], &["Cargo.toml", "`contract`", "`contracts`"]);
    assert_refused(&package("contracts = 1"), &[], &["[package.metadata.shapecheck]"]);
    assert_refused(&package("contracts.'native.c' = 'absent.c'"), &[], &["absent.c"]);
}

#[test]
fn an_invariant_that_nothing_checks_is_unproved() {
    let source = "struct Hidden(u8); impl Hidden { shapecheck::invariant!(|it| it.0 == 0); }";
    library(source).report(&[]).assert_unproved("Hidden::invariant!", "`check!`");
}

#[test]
fn rust_contracts_cause_no_warning_and_checkers_run_in_tests() {
    let additions = "
        fn only_in_contracts(n: u8) -> bool { n > 0 }
        pub const fn same(n: u8, unused: u8) -> u8 {
            shapecheck::requires!(only_in_contracts(unused));
            shapecheck::ensures!(|result| *result == n);
            shapecheck::check!(only_in_contracts(0));
            n
        }
        #[test]
        fn native() {
            let mut stack = Stack::new();
            (0..3).for_each(|n| stack.push(same(n, 0)));
            assert!(unsafe { is_dll(stack.top, null_mut()) && !is_dll(stack.top, stack.top) });
        }";
    let [_, stack] = twins(&read("tests/programs/contracts/method_breaks_invariant.rs"));
    let project = library(&format!("#![deny(warnings)]\n{stack}{additions}"));
    assert!(!cargo(&project, &["check", "--release"]).contains("warning:"));
    assert!(cargo(&project, &["test", "--lib"]).contains("1 passed"));
}

#[test]
fn c_contracts_cause_no_warning_and_never_run() {
    let project = c("static int stops(int n) { if (n) abort(); return n; }
        static int same(int n, int unused) {
            SHAPECHECK_REQUIRES(stops(unused));
            SHAPECHECK_ENSURES(stops(1));
            SHAPECHECK_INVARIANT(stops(1));
            SHAPECHECK_ENSURES_RESULT(int result, result == n && stops(1));
            SHAPECHECK_CHECK(stops(1));
            return n;
        }
        SHAPECHECK_CONTRACT(same)(int n, int unused) { SHAPECHECK_REQUIRES(n == unused); }
        int main(void) { return same(0, 1); }\n");
    for flags in [["-std=c89", "-O0"], ["-std=c17", "-O2"]] {
        compile_strictly(&project, &[&flags[..], &["input.c", "-o", "program"]].concat());
        succeed(&mut Command::new(project.root.join("program")));
    }
}
