//! C that a compilation database lists.

use crate::harness::Project;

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
