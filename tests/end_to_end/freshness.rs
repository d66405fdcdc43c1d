//! A result is reused only while the content of all that it was made from is the same.
//!
//! Each test starts from a proof, and then brings in a fault in a way that timestamps do not show.

use std::fs::File;
use std::time::SystemTime;

use crate::harness::{MANIFEST, Project};
use crate::inputs::with_script;

/// It is right if `INDEX` is at most 3.
const GET: &str = "pub fn get() -> u8 { unsafe { *[1u8; 4].as_ptr().add(INDEX) } }";
const C_GET: &str = "#include \"config.h\"\nint get(void) { int all[4] = {0}; return all[INDEX]; }";
const OPTIONAL_HEADER: &str =
    "#if __has_include(<local.h>)\n#include <local.h>\n#else\n#define INDEX 3\n#endif\n";

/// `main` is the body of the build script, which watches nothing but itself.
fn with_c(main: &str) -> Project {
    let script = r#"
        use std::{env::var, process::Command};
        fn out(name: &str) -> String { format!("{}/{name}", var("OUT_DIR").unwrap()) }
        fn compile(source: &str, name: &str, env: &[(&str, &str)]) {
            let object = out(&format!("{name}.o"));
            let mut cc = Command::new(var("CC").unwrap());
            cc.envs(env.iter().copied()).args(["-I", &out(""), "-Ifirst", "-Isecond"]);
            assert!(cc.args(["-c", source, "-o", &object]).status().unwrap().success());
            assert!(Command::new("ar").args(["crs", &out("libget.a"), &object]).status().unwrap().success());
        }
        fn main() {
            MAIN
            println!("cargo:rerun-if-changed=build.rs\ncargo:rustc-link-lib=static=get");
            println!("cargo:rustc-link-search=native={}", out(""));
        }"#;
    Project::library("extern \"C\" { fn get() -> i32; } pub fn f() -> i32 { unsafe { get() } }")
        .file("build.rs", &script.replace("MAIN", main))
        .file("get.c", C_GET)
        .file("second/config.h", "#define INDEX 3")
}

fn with_plain_c() -> Project {
    with_c(r#"compile("get.c", "get", &[]);"#)
}

fn with_dependency(project: Project, more_manifest: &str, source: &str) -> Project {
    let manifest = format!("[package]\nname = \"other\"\nedition = \"2021\"\n{more_manifest}");
    project
        .file("Cargo.toml", &format!("{MANIFEST}[dependencies]\nother.path = \"other\""))
        .file("other/Cargo.toml", &manifest)
        .file("other/src/lib.rs", source)
}

impl Project {
    /// Writes a file that is older than any build, as `tar` or `cp -p` would.
    fn old_file(self, path: &str, text: &str) -> Project {
        let project = self.file(path, text);
        File::open(project.root.join(path)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        project
    }

    #[track_caller]
    fn assert_proved_then_reused(self) -> Project {
        assert_eq!(self.report(&[]).verdict, "proved");
        let run = self.run(&["-v"]);
        assert!(run.stderr.contains("nothing has changed"), "{}", run.stderr);
        self
    }

    #[track_caller]
    fn assert_faulty(&self) {
        let report = self.report(&[]);
        assert!(report.confirmed().any(|it| it.code == "out-of-bounds"), "{report}");
    }
}

#[test]
fn a_rust_file_is_replaced_by_an_older_one() {
    let faulty = format!("const INDEX: usize = 4; {GET}");
    for (library, before, after) in [
        ("pub mod part;".into(), "pub fn safe() {}", &*faulty),
        (
            format!("mod part; const INDEX: usize = part::N; {GET}"),
            "pub const N: usize = 3;",
            "pub const N: usize = 4;",
        ),
        (format!("const INDEX: usize = include_bytes!(\"part.rs\").len(); {GET}"), "333", "4444"),
    ] {
        let project = Project::library(&library).file("src/part.rs", before);
        project.assert_proved_then_reused().old_file("src/part.rs", after).assert_faulty();
    }
}

#[test]
fn a_file_that_is_only_touched_keeps_the_result() {
    let source = format!("const INDEX: usize = 3; {GET}");
    let project = Project::library(&source).assert_proved_then_reused().file("src/lib.rs", &source);
    assert!(project.run(&["-v"]).stderr.contains("nothing has changed"));
}

#[test]
fn a_second_file_for_a_module_is_noticed() {
    let project = Project::library("mod part;").file("src/part.rs", "").assert_proved_then_reused();
    let run = project.old_file("src/part/mod.rs", "").run(&[]);
    assert!(run.status == 2 && run.stderr.contains("found at both"), "{}", run.stderr);
}

#[test]
fn the_macro_of_a_dependency_is_replaced() {
    let source = |index| format!("#[macro_export] macro_rules! index {{ () => {{ {index} }} }}");
    let project = Project::library(&format!("const INDEX: usize = other::index!(); {GET}"));
    let project = with_dependency(project, "", &source(3)).assert_proved_then_reused();
    project.old_file("other/src/lib.rs", &source(4)).assert_faulty();
}

#[test]
fn a_stale_dependency_does_not_fail_the_build() {
    let project = with_dependency(Project::library(""), "", "").assert_proved_then_reused();
    let project = project.old_file("other/src/lib.rs", "pub const INDEX: usize = 4;");
    project.file("src/lib.rs", &format!("use other::INDEX; {GET}")).assert_faulty();
}

#[test]
fn a_procedural_macro_reads_a_file_and_does_not_say_so() {
    let source = "use proc_macro::TokenStream;
        #[proc_macro] pub fn index(_: TokenStream) -> TokenStream {
            std::fs::read_to_string(\"index.txt\").unwrap().parse().unwrap()
        }";
    let project = Project::library(&format!("const INDEX: usize = other::index!(); {GET}"));
    let project =
        with_dependency(project, "[lib]\nproc-macro = true", source).file("index.txt", "3");
    project.assert_proved_then_reused().file("index.txt", "4").assert_faulty();
}

#[test]
fn what_a_build_script_reads_is_replaced() {
    for watched in ["cargo:rerun-if-changed=data", "cargo::rerun-if-changed=data/index", ""] {
        let script = format!(
            "fn main() {{
                std::fs::copy(\"data/index\", std::env::var(\"OUT_DIR\").unwrap() + \"/index\").unwrap();
                println!(\"{watched}\");
            }}"
        );
        let index = "const INDEX: usize = include!(concat!(env!(\"OUT_DIR\"), \"/index\"));";
        let project = Project::library(&format!("{index} {GET}"));
        // Cargo watches a whole package for a script that names nothing, so no report is written there yet.
        let project = project.file("build.rs", &script).file("data/index", "3");
        assert_eq!(project.run(&["-D", "unproved"]).status, 0);
        let project = project.old_file("data/index", "4");
        File::open(project.root.join("data"))
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH)
            .unwrap();
        project.assert_faulty();
    }
}

#[test]
fn a_build_script_is_replaced() {
    let script = |index| {
        format!(
            "fn main() {{ println!(\"cargo:rustc-env=TEXT={index}\\ncargo:rerun-if-env-changed=NONE\"); }}"
        )
    };
    let project = Project::library(&format!("const INDEX: usize = env!(\"TEXT\").len(); {GET}"));
    let project = project.file("build.rs", &script("333")).assert_proved_then_reused();
    project.old_file("build.rs", &script("4444")).assert_faulty();
}

#[test]
fn a_header_is_replaced_or_shadowed() {
    for header in ["second/config.h", "first/config.h", "config.h"] {
        with_plain_c()
            .assert_proved_then_reused()
            .old_file(header, "#define INDEX 4")
            .assert_faulty();
    }
}

#[test]
fn a_header_that_was_looked_for_appears() {
    let project =
        with_plain_c().file("second/config.h", OPTIONAL_HEADER).assert_proved_then_reused();
    project.old_file("first/local.h", "#define INDEX 4").assert_faulty();
}

#[test]
fn c_is_read_in_the_environment_that_the_build_gave_it() {
    let project = with_c(r#"compile("get.c", "get", &[("CPATH", "extra")]);"#)
        .file("second/config.h", OPTIONAL_HEADER)
        .file("extra/local.h", "#define INDEX 2");
    project
        .assert_proved_then_reused()
        .old_file("extra/local.h", "#define INDEX 4")
        .assert_faulty();
}

#[test]
fn c_is_read_as_it_was_when_it_was_compiled() {
    let project = |first: u8, second: u8| {
        with_c(&format!(
            r##"std::fs::write(out("config.h"), "#define INDEX {first}").unwrap();
            compile("get.c", "get", &[]);
            std::fs::write(out("config.h"), "#define INDEX {second}").unwrap();"##
        ))
    };
    let (faulty, right) = (project(4, 3), project(3, 4));
    for _ in ["built", "fresh"] {
        faulty.assert_faulty();
        assert_eq!(right.report(&[]).verdict, "proved");
    }
}

#[test]
fn c_that_the_build_copies_and_deletes_is_read() {
    let project = with_c(
        r#"std::fs::copy("get.c", out("copy.c")).unwrap();
        compile(&out("copy.c"), "get", &[]);
        std::fs::remove_file(out("copy.c")).unwrap();"#,
    );
    project
        .assert_proved_then_reused()
        .old_file("second/config.h", "#define INDEX 4")
        .assert_faulty();
}

#[test]
fn what_the_c_compiler_does_changes() {
    let project = with_plain_c().file("second/config.h", "").file("flags", "-DINDEX=3");
    let project = with_script(project, "compiler", "exec cc $(cat flags) \"$@\"");
    let compiler = project.root.join("compiler");
    let project = project.env("CC", compiler.to_str().unwrap()).assert_proved_then_reused();
    project.old_file("flags", "-DINDEX=4").assert_faulty();
}

#[test]
fn what_a_rustc_wrapper_does_changes() {
    let source = format!("const INDEX: usize = if cfg!(past_the_end) {{ 4 }} else {{ 3 }}; {GET}");
    for variable in ["RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER"] {
        let project = with_script(Project::library(&source), "wrapper", "exec \"$@\" $FLAGS");
        let wrapper = project.root.join("wrapper");
        let project = project.env(variable, wrapper.to_str().unwrap()).assert_proved_then_reused();
        project.env("FLAGS", "--cfg past_the_end").assert_faulty();
    }
}

#[test]
fn whatever_is_kept_may_be_damaged() {
    let project = with_plain_c().file("second/config.h", "#define INDEX 7");
    let source = format!("const INDEX: usize = 7; {GET}");
    let project = project.file("src/lib.rs", &source).args(&["--target-dir=own"]);
    let expected = project.report(&[]);
    assert_eq!(expected.confirmed().count(), 2, "{expected}");
    for extension in ["dump", "shapecheck", "json", "i"] {
        let pattern = format!(
            "{}/own/**/*.{extension}",
            glob::Pattern::escape(project.root.to_str().unwrap())
        );
        let files: Vec<_> = glob::glob(&pattern).unwrap().flatten().collect();
        assert!(!files.is_empty());
        for file in files {
            let text = std::fs::read_to_string(&file).unwrap();
            std::fs::write(file, text.replace('7', "3")).unwrap();
        }
        assert_eq!(project.report(&["--no-cache"]), expected, "with each {extension} damaged");
    }
}
