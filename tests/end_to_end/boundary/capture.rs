//! C that cmake builds for a dependency, and C that a compilation database lists.

use crate::harness::Project;

const QUEUE: &str = "#include <stdlib.h>
    void rust_notify(void);
    int *queue_new(void) { rust_notify(); return calloc(LENGTH, sizeof(int)); }";

const BINDINGS: &str = r#"
    extern "C" { pub fn queue_new() -> *mut i32; pub fn free(block: *mut i32); }
    #[no_mangle] extern "C" fn rust_notify() {}"#;

const USER: &str = "pub fn last() -> i32 { unsafe {
        let queue = sys::queue_new();
        if queue.is_null() { return 0 }
        let last = *queue.add(INDEX); MARK
        sys::free(queue);
        last
    } }";

/// What the `cmake` crate does: it names `CC` on the command line, and links what is installed.
const CMAKE_SCRIPT: &str = r#"
use std::{env::var, process::Command};
fn main() {
    let (out, compiler) = (var("OUT_DIR").unwrap(), format!("-DCMAKE_C_COMPILER={}", var("CC").unwrap()));
    for arguments in [&["-S", ".", "-B", &out, &compiler][..], &["--build", &out]] {
        assert!(Command::new("cmake").args(arguments).status().unwrap().success());
    }
    println!("cargo:rustc-link-search=native={out}\ncargo:rustc-link-lib=static=queue");
    println!("cargo:rerun-if-changed=queue.c");
}"#;

const CMAKE_LISTS: &str = "cmake_minimum_required(VERSION 3.10)
    project(queue C)
    add_library(queue STATIC queue.c)
    target_compile_definitions(queue PRIVATE LENGTH=4)";

#[test]
fn a_dependency_that_cmake_builds_is_followed_there_and_back() {
    let package =
        |name| format!("[package]\nname = \"{name}\"\nversion = \"0.0.0\"\nedition = \"2021\"\n");
    let user = |index, mark| USER.replace("INDEX", index).replace("MARK", mark);
    let project = Project::empty()
        .file("Cargo.toml", &(package("user") + "[dependencies]\nsys.path = \"sys\"\n[workspace]"))
        .file("sys/Cargo.toml", &package("sys"))
        .file("sys/build.rs", CMAKE_SCRIPT)
        .file("sys/CMakeLists.txt", CMAKE_LISTS)
        .file("sys/queue.c", QUEUE)
        .file("sys/src/lib.rs", BINDINGS)
        .file("src/lib.rs", &user("3", ""));
    assert_eq!(project.assert_as_marked().names(), ["last"]);
    project.file("src/lib.rs", &user("4", "//~ out-of-bounds")).assert_as_marked();
}

#[test]
fn a_compilation_database_gives_each_file_its_own_flags() {
    let main = "int *make(void); void free(void *);
        int main(void) { int *a = make(); if (a) a[INDEX] = 0; free(a); }";
    let database = r#"[
        {"directory": "lib dir", "file": "make.c", "command": "cc -I\"../in c\" -c make.c -o make.o"},
        {"directory": ".", "file": "main.c", "arguments": ["cc", "-DINDEX=3", "-MD", "-c", "main.c"]}]"#;
    let project = Project::empty()
        .file("in c/length.h", "enum { LENGTH = 4 }; void *calloc(__SIZE_TYPE__, __SIZE_TYPE__);")
        .file(
            "lib dir/make.c",
            "#include <length.h>\nint *make(void) { return calloc(LENGTH, 4); }",
        )
        .file("main.c", main)
        .file("commands.json", database)
        .args(&["c", "--compile-commands", "commands.json"]);
    project.assert_as_marked();
    assert!(!project.root.join("main.d").exists());
    let project = project.file("commands.json", &database.replace("=3", "=4"));
    project.file("main.c", &format!("{main} //~ out-of-bounds")).assert_as_marked();
}
