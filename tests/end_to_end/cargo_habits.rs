//! The flags of `cargo check` that change how it builds, and how the command ends.

use std::process::{Command, Stdio};
use std::time::Duration;

use crate::bad_input::assert_refused;
use crate::cargo_builds::BUILD_SCRIPT;
use crate::harness::{MANIFEST, Project};
use crate::inputs::with_script;

/// It is faulty only under `--cfg other`.
const SOURCE: &str = "pub fn get() -> u8 { unsafe { *[1u8].as_ptr().add(cfg!(other) as usize) } }
    pub fn first() -> u8 { unsafe { *[1u8].as_ptr() } }";

fn host() -> String {
    let output = Command::new("rustc").args(["--print", "host-tuple"]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[test]
fn compilers_are_taken_from_config_flags() {
    let project = with_script(Project::library(SOURCE), "wrapper", "exec \"$@\" --cfg other");
    let project = project.file("settings/cargo.toml", "build.rustc-wrapper = \"./wrapper\"");
    for (flags, verdict) in [
        (&["--config", "build.rustc-wrapper=\"./wrapper\""][..], "faulty"),
        (&["--config", "settings/cargo.toml"], "faulty"),
        (&["--config", "settings/cargo.toml", "--config", "build.rustc-wrapper=\"\""], "proved"),
    ] {
        assert_eq!(project.report(flags).verdict, verdict, "with {flags:?}");
    }

    let project = Project::library("").file("build.rs", BUILD_SCRIPT).file("files.txt", "a.c");
    let project = project.file("a.c", "void NAME(void) {}");
    assert_eq!(project.report(&["--config", "env.CC=\"cc -DNAME=given\""]).names(), ["given"]);
}

#[test]
fn keep_going_names_each_crate_that_does_not_compile() {
    let project = Project::empty().file("Cargo.toml", MANIFEST);
    let project = project.file("src/bin/one.rs", "fn").file("src/bin/two.rs", "fn");
    let words = ["`one` does not compile", "`two` does not compile"];
    assert_refused(&project, &["--keep-going", "-j1"], &words);
}

#[test]
fn timings_says_where_the_report_is() {
    let run = Project::library("").run(&["--timings"]);
    let path = run.stderr.lines().find_map(|line| line.split_once("report saved to ")).unwrap().1;
    assert!(std::fs::read_to_string(path).unwrap().contains("Cargo Build Timings"));
}

/// Only the host's std is sure to be installed, so a script makes a second target of it.
#[test]
fn a_function_is_proved_only_if_it_is_for_each_target() {
    let (host, other) = (host(), "x86_64-unknown-other");
    let script = format!(
        "for word; do shift
            if [ \"$word\" = {other} ]; then set -- \"$@\" {host} --cfg other; else set -- \"$@\" \"$word\"; fi
        done
        exec rustc \"$@\""
    );
    let project = with_script(Project::library(SOURCE), "compiler", &script);
    let compiler = project.root.join("compiler");
    let project = project.env("RUSTC", compiler.to_str().unwrap());
    assert_eq!(project.report(&["--target", &host]).verdict, "proved");

    let listed = format!("build.target=[\"{host}\", \"{other}\"]");
    for flags in
        [&["--target", &host, "--target", other, "--html=page"][..], &["--config", &listed]]
    {
        let report = project.report(flags);
        let verdicts: Vec<_> =
            report.functions.iter().map(|it| (&*it.name, &*it.verdict)).collect();
        assert_eq!(verdicts, [("get", "faulty"), ("first", "proved")]);
        assert_eq!(report.build["target"], format!("{host},{other}"));
        assert_eq!(report.findings.len(), 1);
    }
}

#[test]
fn paths_stay_relative_when_the_manifest_is_named_through_a_link() {
    let project = Project::empty()
        .file("real/Cargo.toml", MANIFEST)
        .file("real/src/lib.rs", SOURCE)
        .file("real/build.rs", BUILD_SCRIPT)
        .file("real/files.txt", "a.c")
        .file("real/a.c", "void nothing(void) {}");
    std::os::unix::fs::symlink("real", project.root.join("link")).unwrap();
    let report = project.report(&["--manifest-path", "link/Cargo.toml"]);
    let files: Vec<_> = report.functions.iter().map(|it| &*it.location.file).collect();
    assert_eq!(files, ["a.c", "src/lib.rs", "src/lib.rs"]);
}

#[test]
fn what_it_started_ends_when_it_is_terminated() {
    let script = "fn main() {
        std::fs::write(\"partial\", std::process::id().to_string()).unwrap();
        std::fs::rename(\"partial\", \"pid\").unwrap();
        std::thread::sleep(std::time::Duration::from_secs(600));
    }";
    let project = Project::library("").file("build.rs", script);
    let mut tool = Command::new(env!("CARGO_BIN_EXE_cargo-shapecheck"));
    tool.arg("--target-dir=own").current_dir(&project.root).stderr(Stdio::null());
    let mut tool = tool.spawn().unwrap();
    let pid = loop {
        assert!(tool.try_wait().unwrap().is_none());
        match std::fs::read_to_string(project.root.join("pid")) {
            Ok(pid) => break pid,
            Err(_) => std::thread::sleep(Duration::from_millis(50)),
        }
    };
    Command::new("sh").args(["-c", &format!("kill {}", tool.id())]).status().unwrap();
    assert!(!tool.wait().unwrap().success());
    // A process that has ended but has not been waited for has no executable.
    let is_gone = || {
        std::thread::sleep(Duration::from_millis(50));
        std::fs::read_link(format!("/proc/{pid}/exe")).is_err()
    };
    assert!((0..1200).any(|_| is_gone()), "the build script still runs");
}

#[test]
fn threads_that_do_not_fit_are_a_clear_error() {
    let project = Project::c("int main(void) { return 0; }");
    let run = |jobs: u32| {
        let script = format!("ulimit -v 8000000 && exec \"$0\" c input.c -j {jobs}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_cargo-shapecheck")]);
        shell.current_dir(&project.root).output().unwrap()
    };
    assert!(run(8).status.success());
    let output = run(200);
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("`-j`"));
}
