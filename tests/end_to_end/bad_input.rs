//! When the check cannot run, there is one message that names the cause, and exit status 2.

use crate::harness::{MANIFEST, Project};

const EMPTY_MAIN: &str = "int main(void) { return 0; }";

#[track_caller]
pub fn assert_refused(project: &Project, arguments: &[&str], words: &[&str]) {
    let run = project.run(&[&["--report", "report.json"], arguments].concat());
    assert_eq!(run.status, 2, "{}", run.stderr);
    assert_eq!(run.stderr.lines().filter(|line| line.starts_with("error:")).count(), 1);
    assert!(run.stderr.starts_with("error: "), "{}", run.stderr);
    for word in words {
        assert!(run.stderr.contains(word), "no `{word}` in {}", run.stderr);
    }
    assert!(!project.root.join("report.json").exists());
}

#[test]
fn c_that_does_not_compile() {
    let project = Project::c("int main(void) {\n    return 1 +;\n}");
    assert_refused(&project, &[], &["`input.c` does not compile", "input.c:2"]);
    assert_refused(&Project::c("int main(void) { return nothing; }"), &[], &["nothing"]);
    assert_refused(&Project::c("#include \"absent.h\""), &[], &["absent.h"]);
    assert_refused(&Project::c("\u{1}\u{2} } ) @ `"), &[], &["does not compile"]);
}

#[test]
fn a_missing_file() {
    assert_refused(&Project::c(EMPTY_MAIN), &["absent.c"], &["cannot read `absent.c`"]);
    assert_refused(&Project::c(EMPTY_MAIN), &["."], &["cannot read `.`"]);
    assert_refused(&Project::empty().args(&["c"]), &[], &["FILE"]);
}

#[test]
fn a_missing_compiler() {
    let project = Project::c(EMPTY_MAIN).env("CC", "no-such-compiler");
    assert_refused(&project, &[], &["`no-such-compiler`", "`CC`"]);
    assert_refused(&Project::library("").env("RUSTC", "no-such-rustc"), &[], &["no-such-rustc"]);
}

#[test]
fn bad_flags() {
    let project = Project::c(EMPTY_MAIN);
    assert_refused(&project, &["-D", "no-such-code"], &["no-such-code", "use-after-free"]);
    assert_refused(&project, &["--message-format", "xml"], &["xml", "short"]);
    assert_refused(&project, &["-j", "0"], &["--jobs"]);
    assert_refused(&project, &["--", "--no-such-flag"], &["--no-such-flag"]);
}

#[test]
fn a_report_that_cannot_be_written() {
    let run = Project::c(EMPTY_MAIN).run(&["--report", "absent/report.json"]);
    assert_eq!(run.status, 2);
    assert!(run.stderr.starts_with("error: cannot write `absent/report.json`"), "{}", run.stderr);
}

#[test]
fn a_bad_compilation_database() {
    let arguments = ["c", "--compile-commands", "commands.json"];
    let with = |text| Project::empty().args(&arguments).file("commands.json", text);
    assert_refused(&with("[{"), &[], &["cannot parse", "line 1"]);
    assert_refused(&with("[]"), &[], &["lists no file"]);
    assert_refused(&with(r#"[{"directory": ".", "file": "a.c"}]"#), &[], &["`a.c` has no command"]);
}

#[test]
fn a_crate_that_does_not_compile() {
    let project = Project::library("pub fn f() -> u8 {\n    \"text\"\n}");
    assert_refused(&project, &[], &["`input` does not compile: src/lib.rs:2:5: mismatched types"]);
    assert_refused(&Project::binary("fn main( {}"), &[], &["src/main.rs:1", "unclosed delimiter"]);
}

#[test]
fn a_bad_package() {
    assert_refused(&Project::library(""), &["-p", "absent"], &["absent"]);
    assert_refused(&Project::library(""), &["--features", "absent"], &["absent"]);
    assert_refused(&Project::library(""), &["--manifest-path", "absent/Cargo.toml"], &["absent"]);
    assert_refused(&Project::empty().file("Cargo.toml", MANIFEST), &[], &["no targets"]);
}

#[test]
fn a_build_script_that_fails() {
    let project = Project::library("").file("build.rs", "fn main() { panic!(\"no zlib\") }");
    assert_refused(&project, &[], &["build command", "no zlib"]);
}
