//! Everyday forms of input give the same findings, at the right columns.
//!
//! `SHAPECHECK_TEST_TOOLCHAIN` names a folder whose `cargo` and `rustc` these tests are to use.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::bad_input::assert_refused;
use crate::cargo_builds::BUILD_SCRIPT;
use crate::harness::{MANIFEST, Project, Report, twins};

const SOURCE: &str = "
pub fn read() -> u8 {
    let block = Box::into_raw(Box::new(1));
    unsafe { «drop(Box::from_raw(block));¦»
\t/* é */ let value = *block; //~ use-after-free
        «¦drop(Box::from_raw(block));» value }
}
";
/// The line and column of the faulty read.
const PLACE: (u32, u32) = (5, 22);

fn tool(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("SHAPECHECK_TEST_TOOLCHAIN").unwrap_or_default()).join(name)
}

fn on_toolchain(project: Project) -> Project {
    let path = |name| tool(name).to_string_lossy().into_owned();
    project.env("CARGO", &path("cargo")).env("RUSTC", &path("rustc"))
}

fn manifest(name: &str, version: &str, edition: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"{version}\"\nedition = \"{edition}\"\n")
}

fn places(report: &Report) -> Vec<(u32, u32)> {
    report.confirmed().map(|it| (it.location.line, it.location.column)).collect()
}

/// The project has the fault of `SOURCE` so many times, and is proved without it.
#[track_caller]
fn assert_same_findings(count: usize, make: impl Fn(&str) -> Project) {
    let [faulty, mended] = twins(SOURCE);
    let report = on_toolchain(make(&faulty)).assert_as_marked();
    assert_eq!(places(&report), vec![PLACE; count], "{report}");
    on_toolchain(make(&mended)).assert_as_marked();
}

#[test]
fn the_forms_that_releases_print_differently() {
    let source = "use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, Ordering::SeqCst};
        extern \"C\" { fn printf(format: *const u8, ...) -> i32; }
        pub struct Once(AtomicPtr<u8>, AtomicBool, AtomicUsize);
        impl Once {
            pub fn new(value: u8) -> Once {
                Once(AtomicPtr::new(Box::into_raw(Box::new(value))), false.into(), AtomicUsize::new(0))
            }
            pub fn close(&mut self) {
                self.2.store(1, SeqCst);
                if !self.1.swap(«false¦true», SeqCst) { drop(unsafe { Box::from_raw(self.0.load(SeqCst)) }) } //~ double-free|use-after-free
            }
        }
        impl Drop for Once { fn drop(&mut self) { self.close() } }
        pub fn first() -> u8 { unsafe { *vec![1u8].as_ptr() } }
        pub fn show(value: i32) { unsafe { printf(b\"%d\\0\".as_ptr(), value) }; }";
    twins(source)
        .iter()
        .for_each(|twin| _ = on_toolchain(Project::library(twin)).assert_as_marked());
}

#[test]
fn editions_no_std_line_endings_and_paths() {
    let no_std = "#![no_std] extern crate alloc; use alloc::boxed::Box;";
    let members = [("2015", ""), ("2018", no_std), ("2021", "\u{feff}"), ("2024", "")];
    assert_same_findings(members.len(), |source| {
        let workspace = "[workspace]\nmembers = [\"déjà vu/*\"]\nresolver = \"2\"";
        let mut project = Project::empty().file("Cargo.toml", workspace);
        for (edition, start) in members {
            let newline = if edition == "2024" { "\r\n" } else { "\n" };
            let (folder, name) = (format!("déjà vu/{edition}"), format!("e{edition}"));
            project = project
                .file(format!("{folder}/Cargo.toml"), &manifest(&name, "0.0.0", edition))
                .file(
                    format!("{folder}/src/lib.rs"),
                    &(start.to_owned() + &source.replace('\n', newline)),
                );
        }
        project
    });
}

#[test]
fn macros_build_dependencies_two_versions_and_the_users_flags() {
    let dependencies = "[dependencies]
        middle.path = \"middle\"
        new = { package = \"twice\", path = \"new\" }
        same.path = \"same\"
        [build-dependencies]
        new = { package = \"twice\", path = \"new\" }
        [profile.dev]
        panic = \"abort\"
        [workspace]
        exclude = [\"old\", \"new\"]";
    let same = "#[proc_macro]
        pub fn same(input: proc_macro::TokenStream) -> proc_macro::TokenStream { input }";
    let user = "#[cfg(chosen)] pub fn index() -> u8 { same::same! {
        unsafe { *[0; new::Size::get()].as_ptr().add(middle::index()) } } }";
    let size =
        |size| format!("pub struct Size; impl Size {{ pub const fn get() -> usize {{ {size} }} }}");
    assert_same_findings(1, |source| {
        Project::empty()
            .file(
                "middle/Cargo.toml",
                &(manifest("middle", "0.0.0", "2021") + "[dependencies]\ntwice.path = \"../old\""),
            )
            .file("middle/src/lib.rs", "pub fn index() -> usize { twice::Size::get() }")
            .file("Cargo.toml", &(manifest("input", "0.0.0", "2021") + dependencies))
            .file("build.rs", "fn main() { new::Size::get(); }")
            .file("old/Cargo.toml", &manifest("twice", "1.0.0", "2021"))
            .file("old/src/lib.rs", &size(1))
            .file("new/Cargo.toml", &manifest("twice", "2.0.0", "2021"))
            .file("new/src/lib.rs", &size(2))
            .file(
                "same/Cargo.toml",
                &(manifest("same", "0.0.0", "2021") + "[lib]\nproc-macro = true"),
            )
            .file("same/src/lib.rs", same)
            .file(
                "src/lib.rs",
                &format!("{source}{user} #[cfg(not(chosen))] compile_error!(\"\");"),
            )
            .env(
                "RUSTFLAGS",
                "--cfg chosen -C opt-level=3 -A warnings --remap-path-prefix=src=elsewhere",
            )
    });
}

/// Between them, these use closures, trait objects, formatting, collections and C.
#[test]
fn a_sample_of_the_cases() {
    for case in [
        "rust/deque_iter/ok.rs",
        "rust/panic_read/ok.rs",
        "rust/raw_vec/ok.rs",
        "ffi/cstring_temp/ok",
    ] {
        if std::env::var_os("SHAPECHECK_TEST_TOOLCHAIN").is_some() || case.contains("panic_read") {
            on_toolchain(Project::at(format!("tests/programs/families/{case}"))).assert_as_marked();
        }
    }
}

#[test]
#[ignore = "needs the standard library for wasm32-unknown-unknown"]
fn a_target_of_32_bits() {
    let source = r#"
        use std::ffi::{c_long, c_void};
        #[repr(C)] struct Record { pointer: *mut u8, long: c_long, wide: u64 }
        extern "C" { fn calloc(count: usize, size: usize) -> *mut c_void; fn free(it: *mut c_void); }
        pub fn last() -> u64 { unsafe {
            let block = calloc(1, «15¦16»);
            let last = block.cast::<Record>().as_ref().map_or(0, |it| it.wide); //~ out-of-bounds
            free(block);
            last
        } }"#;
    let target = "wasm32-unknown-unknown";
    for source in twins(source) {
        let configuration = format!("build.target = \"{target}\"");
        let project = Project::library(&source).file(".cargo/config.toml", &configuration);
        assert_eq!(on_toolchain(project).assert_as_marked().build["target"], target);
    }
}

#[test]
fn c_in_any_encoding_and_folder() {
    let source =
        b"#include <stdlib.h>\nint main(void) {\n\t/* caf\xe9 */ int *p = 0; return *p;\n}\n";
    let with_bom = [b"\xef\xbb\xbf", &source[..]].concat();
    let with_crlf = source.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
    for text in [source.to_vec(), with_bom, with_crlf] {
        let project = Project::empty().file("déjà vu/a b.c", "").args(&["c", "déjà vu/a b.c"]);
        std::fs::write(project.root.join("déjà vu/a b.c"), text).unwrap();
        let report = project.report(&[]);
        assert_eq!(places(&report), [(3, 32)], "{report}");
        assert_eq!(report.findings[0].location.file, "déjà vu/a b.c");
    }
}

#[cfg(unix)]
pub fn with_script(project: Project, name: &str, text: &str) -> Project {
    use std::os::unix::fs::PermissionsExt;

    let project = project.file(name, &format!("#!/bin/sh\n{text}\n"));
    std::fs::set_permissions(project.root.join(name), PermissionsExt::from_mode(0o755)).unwrap();
    project
}

#[cfg(unix)]
#[test]
fn the_compilers_in_cargos_configuration_are_used() {
    let configuration = "build.rustc-wrapper = \"./wrapper\"
        env.CC = { value = \"cc -DNAME=configured\", force = true }";
    let project = Project::library("")
        .file(".cargo/config.toml", configuration)
        .file("build.rs", BUILD_SCRIPT)
        .file("files.txt", "a.c")
        .file("a.c", "void NAME(void) {}");
    let project = with_script(project, "wrapper", "echo \"$@\" >> \"$0.log\"; exec \"$@\"");
    let project = on_toolchain(project).env("CC", "cc -DNAME=overridden");
    assert_eq!(project.report(&[]).names(), ["configured"]);
    let log = std::fs::read_to_string(project.root.join("wrapper.log")).unwrap();
    assert!(log.contains("--crate-name input"), "{log}");
}

#[cfg(unix)]
#[test]
fn an_older_release_is_refused_by_name() {
    let project = with_script(Project::library(""), "rustc", "echo 'host: any\nrelease: 1.87.0'");
    let rustc = project.root.join("rustc");
    assert_refused(&project.env("RUSTC", rustc.to_str().unwrap()), &[], &["1.87.0", "1.88"]);
}

#[test]
fn input_beyond_the_limits_is_not_read() {
    let chain = |length| format!("int main(void) {{ return {}0; }}", "1 + ".repeat(length));
    Project::c(&chain(5_000)).assert_as_marked();
    Project::c(&chain(30_000)).report(&[]).assert_unproved("input.c", "limit of 20000 levels");

    let chain = format!("pub unsafe fn f(x: u8) -> u8 {{ {}x }}", "x ^ ".repeat(300));
    assert_refused(
        &on_toolchain(Project::library(&chain)),
        &[],
        &["`input`", "limit of 256 levels"],
    );
}

#[test]
fn runs_that_are_killed_or_simultaneous_leave_the_folder_usable() {
    let [faulty, _] = twins(SOURCE);
    let project =
        Project::library(&faulty).file("Cargo.toml", MANIFEST).args(&["--target-dir=own"]);
    let start = || {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-shapecheck"));
        command.args(["shapecheck", "--target-dir=own"]).current_dir(&project.root);
        command.stderr(Stdio::null()).spawn().unwrap()
    };
    for milliseconds in [40, 120, 250] {
        let mut run = start();
        std::thread::sleep(Duration::from_millis(milliseconds));
        run.kill().and_then(|()| run.wait()).unwrap();
    }
    for mut run in [start(), start()] {
        assert_eq!(run.wait().unwrap().code(), Some(1));
    }
    assert_eq!(places(&project.assert_as_marked()), [PLACE]);

    let names = |folder: &str| {
        let entries = project.root.join(folder).read_dir().unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        names
    };
    assert_eq!(names("."), ["Cargo.lock", "Cargo.toml", "own", "report.json", "src"]);
    assert_eq!(names("own"), ["shapecheck"]);
}
