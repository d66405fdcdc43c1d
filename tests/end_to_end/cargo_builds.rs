//! Which packages are checked, and how the C of their build scripts is captured.
//!
//! The C here is exported, so it is listed exactly when it is captured.

use crate::harness::{MANIFEST, Project};

/// Compiles the files that `files.txt` lists, after a probe, as the `cc` crate would.
pub const BUILD_SCRIPT: &str = r#"
use std::{env::var, fs, process::Command};

fn main() {
    let out = var("OUT_DIR").unwrap();
    let compile = |compiler: &str, file: &str, object: &str| {
        let status = Command::new(compiler).args(["-c", file, "-o", object]).status();
        assert!(status.unwrap().success());
    };
    fs::write(format!("{out}/probe.c"), "void probe(void) {}").unwrap();
    compile(&var("CC").unwrap(), &format!("{out}/probe.c"), &format!("{out}/probe.o"));
    let library = format!("{out}/libnative.a");
    let _ = fs::remove_file(&library);
    for file in fs::read_to_string("files.txt").unwrap().split_whitespace() {
        let compiler = if file == "direct.c" { "cc".into() } else { var("CC").unwrap() };
        let object = format!("{out}/{file}.o");
        compile(&compiler, file, &object);
        assert!(Command::new("ar").args(["rcs", &library, &object]).status().unwrap().success());
    }
    println!("cargo:rustc-link-search=native={out}\ncargo:rustc-link-lib=static=native");
}
"#;

/// Adds a package in `folder` that exports the C function `name`.
fn package(project: Project, folder: &str, name: &str, more_manifest: &str) -> Project {
    let manifest =
        format!("[package]\nname = \"{name}\"\nversion = \"1.2.3\"\nedition = \"2021\"\n");
    project
        .file(format!("{folder}/Cargo.toml"), &(manifest + more_manifest))
        .file(format!("{folder}/src/lib.rs"), "")
        .file(format!("{folder}/build.rs"), BUILD_SCRIPT)
        .file(format!("{folder}/files.txt"), "a.c")
        .file(format!("{folder}/a.c"), &format!("void {name}(void) {{}}"))
}

fn single(name: &str) -> Project {
    package(Project::empty(), ".", name, "[workspace]")
}

#[test]
fn selection_flags() {
    let top = "[dependencies]\noutside.path = \"outside\"\n\
               [workspace]\nmembers = [\"member\"]\nexclude = [\"outside\"]";
    let project = package(Project::empty(), ".", "top", top);
    let project = package(package(project, "member", "member", ""), "outside", "outside", "");
    for (flags, expected) in [
        ("", "top"),
        ("-p outside", "outside"),
        ("-p outside@1.2 -p top", "outside top"),
        ("-p mem*", "member"),
        ("--workspace", "member top"),
        ("--workspace --exclude top", "member"),
        ("--manifest-path member/Cargo.toml", "member"),
        ("", "top"),
    ] {
        let report = project.report(&flags.split_whitespace().collect::<Vec<_>>());
        let mut names = report.names();
        names.sort_unstable();
        assert_eq!(names.join(" "), expected, "with `{flags}`");
    }
}

#[test]
fn captures_follow_the_build() {
    let project = single("first");
    assert_eq!(project.report(&[]).names(), ["first"]);
    assert_eq!(project.report(&[]).names(), ["first"], "when the build is fresh");
    let project = project.file("b.c", "void second(void) {}").file("files.txt", "b.c");
    assert_eq!(project.report(&[]).names(), ["second"]);
}

#[test]
fn packages_of_one_name_share_a_target_directory() {
    let projects = [single("same").file("a.c", "void older(void) {}"), single("same")];
    assert_eq!(projects[1].report(&[]).names(), ["same"]);
    assert_eq!(projects[0].report(&[]).names(), ["older"]);
}

#[test]
fn native_code_that_is_not_read_is_unproved() {
    let project = single("top")
        .file("direct.c", "void direct(void) {}")
        .file("code.s", ".text\n")
        .file("files.txt", "direct.c code.s");
    let report = project.report(&[]);
    report.assert_unproved("libnative.a(direct.c.o)", "without `CC`");
    report.assert_unproved("code.s", "assembly");
}

#[test]
fn the_users_compiler_is_used() {
    let project = single("top").file("a.c", "void NAME(void) {}");
    assert_eq!(project.report(&[]).names(), ["NAME"]);
    assert_eq!(project.env("CC", "cc -DNAME=renamed").report(&[]).names(), ["renamed"]);
}

#[cfg(unix)]
#[test]
fn the_users_rustc_wrapper_is_used() {
    use std::os::unix::fs::PermissionsExt;

    let script = "#!/bin/sh\necho \"$@\" >> \"$0.log\"\nexec \"$@\"\n";
    let project = Project::library("").file("wrapper", script);
    let wrapper = project.root.join("wrapper");
    std::fs::set_permissions(&wrapper, PermissionsExt::from_mode(0o755)).unwrap();
    project.env("RUSTC_WRAPPER", wrapper.to_str().unwrap()).report(&[]);
    let log = std::fs::read_to_string(wrapper.with_extension("log")).unwrap();
    assert!(log.contains("--crate-name input"), "{log}");
}

#[test]
fn the_report_and_the_messages_describe_the_build() {
    let manifest = format!("{MANIFEST}[features]\ndefault = [\"a\"]\na = []\nb = []");
    let project = single("top").file("Cargo.toml", &manifest);
    let project = project.file("a.c", "void top(void) { __asm__(\"nop\"); }");
    let report = project.report(&["--no-default-features", "-F", "b"]);
    assert_eq!(report.build["features"], serde_json::json!(["b"]));
    assert!(report.build["rustc"].as_str().unwrap().starts_with("1."));

    let run = project.run(&["--message-format=json", "-W", "unproved"]);
    let first = cargo_metadata::Message::parse_stream(run.stdout.as_bytes()).next();
    let Some(Ok(cargo_metadata::Message::CompilerMessage(message))) = first else {
        panic!("{}", run.stdout);
    };
    assert_eq!((&*message.target.name, &*message.message.spans[0].file_name), ("input", "a.c"));
}
