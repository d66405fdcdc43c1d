//! What reaches standard output and standard error, and what happens when they take nothing.
#![cfg(unix)]

use std::process::{Command, Stdio};

use super::USE_AFTER_FREE;
use crate::harness::{Project, Run};

/// Each part would be obeyed by a terminal or by a CI system.
const TEXT: &str = "a\u{1b}[2J\u{9b}\u{202e}\r##[error]\n ::error::b";

#[track_caller]
fn assert_inert(run: &Run) {
    let log = format!("{}\n{}", run.stdout, run.stderr);
    assert!(log.contains("error]"), "the text is not shown: {log}");
    assert!(!log.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']), "{log:?}");
    // A diagnostic names a second place after `:::`, and no command's name starts with a colon.
    let is_command = |line: &str| line.starts_with("::") && !line.starts_with(":::");
    assert!(!log.contains("##[") && !log.lines().map(str::trim).any(is_command), "{log}");
}

fn c_literal(text: &str) -> String {
    text.bytes().map(|byte| format!("\\{byte:03o}")).collect()
}

#[test]
fn names_in_the_code_stay_text() {
    let name = c_literal(TEXT);
    let project =
        Project::c(&format!("void f(void) __asm__(\"{name}\");\nint main(void) {{ f(); }}"));
    for format in ["human", "short", "json", "json-diagnostic-short", "json-render-diagnostics"] {
        assert_inert(&project.run(&["-v", "--message-format", format]));
    }
    let ir = project.run(&["--emit=ir"]);
    assert_inert(&ir);
    let program = shapecheck_ir::parse(&ir.stdout).unwrap();
    assert!(program.functions.values().any(|function| function.name.contains(TEXT)));

    let report = project.run(&["-q", "--report", "/dev/stdout"]);
    assert_inert(&report);
    let report: serde_json::Value = serde_json::from_str(&report.stdout).unwrap();
    assert!(report["functions"][0]["reason"].as_str().unwrap().contains(TEXT), "{report}");
    assert_inert(&project.env("SHAPECHECK_LOG", "info").run(&["-v"]));
}

#[test]
fn file_names_and_source_stay_text() {
    let name = format!("{TEXT}.c");
    let comment = "free(node); /* \u{1b}[2J\u{9b}\u{202e} ##[error] */";
    let source = USE_AFTER_FREE.replace("free(node);", comment);
    let project = Project::empty().file(&name, &source).args(&["c", &name]);
    for flag in
        ["-v", "--message-format=short", "--message-format=json", "--emit=dot", "--emit-tests"]
    {
        assert_inert(&project.run(&[flag]));
    }
    for format in ["human", "short"] {
        let log = project.run(&["--color=always", "--message-format", format]).stderr;
        assert!(log.contains("\u{1b}[1m") && !log.contains("\u{1b}[2J"), "{log:?}");
    }
    assert_inert(&project.run(&[&format!("missing {name}")]));
    assert_inert(&project.run(&[&format!("--{name}").replace("\u{1b}", "")]));
}

#[test]
fn the_messages_of_compilers_stay_text() {
    let project = Project::library(&format!("compile_error!({TEXT:?});"));
    assert_inert(&project.run(&[]));
    assert_inert(&project.run(&["--compiler-messages"]));
    assert_inert(&project.run(&["--compiler-messages", "--message-format=json"]));
    assert_inert(&project.file("build.rs", &format!("fn main() {{ panic!({TEXT:?}) }}")).run(&[]));
}

fn run_into(project: &Project, arguments: &[&str], stdout: Stdio, stderr: Stdio) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-shapecheck"));
    command.args(arguments).current_dir(&project.root).stdout(stdout).stderr(stderr);
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[cfg(target_os = "linux")]
#[test]
fn a_failed_write_is_an_error() {
    let project = Project::c("int main(void) { return 0; }");
    let full = || Stdio::from(std::fs::File::options().write(true).open("/dev/full").unwrap());
    let [ir, json] = ["--emit=ir", "--message-format=json"].map(|flag| ["c", "input.c", flag]);
    for arguments in [&ir[..], &json, &["explain"], &["--help"]] {
        let (status, text) = run_into(&project, arguments, full(), Stdio::piped());
        assert!(status == 2 && text.contains("cannot write to standard output"), "{text}");
    }
    assert_eq!(run_into(&project, &["c", "input.c"], Stdio::null(), full()).0, 2);
}

#[test]
fn a_closed_pipe_changes_nothing() {
    let project = Project::c(USE_AFTER_FREE);
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    let arguments = ["c", "input.c", "--message-format=json", "--report=report.json"];
    assert_eq!(run_into(&project, &arguments, closed(), closed()).0, 1);
    assert_eq!(project.json("report.json")["verdict"], "faulty");
}
