//! How C files are read: their flags, their columns, their linking, and what cannot be modelled.

use crate::harness::Project;

#[test]
fn the_target_comes_from_the_flags() {
    let project = Project::c("int main(void) { _Alignas(8) char a[4]; *(void **)a = 0; }");
    if cfg!(target_arch = "x86_64") {
        assert_eq!(project.report(&["--", "-m32"]).confirmed().count(), 0);
    }
    assert_eq!(project.report(&[]).verdict == "faulty", size_of::<usize>() > 4);
}

#[test]
fn columns_survive_preprocessing() {
    for (line, column) in [
        ("int x = ONE +   ONE;\tx = p->next->key;", 26),
        ("/* ünï */ int x = ADD(ONE, (2)) + p->next->key + ONE;", 35),
        ("int x = 0; x = ADD(1,\n p->next->key);", 16),
        ("if (p != NULL && p->next->key) return ONE;", 18),
    ] {
        let source = format!(
            "\u{feff}#include <stddef.h>\r\n#define ONE 1\r\n#define ADD(a, b) (a + b)\r\n\
             int main(void) {{ struct s {{ struct s *next; int key; }} s = {{ 0 }}, *p = &s;\r\n\
             {line}\r\n}}"
        );
        let report = Project::empty().file("a b/é.c", &source).args(&["c", "a b/é.c"]).report(&[]);
        let place = &report.findings[0].location;
        assert_eq!((&*place.file, place.line, place.column), ("a b/é.c", 5, column), "{line}");
    }
}

#[test]
fn units_are_linked_by_symbol() {
    let project = Project::empty()
        .file("list.h", "static inline int get(int *p) {\nreturn *p; } //~ null-deref\nextern int *shared;")
        .file("a.c", "#include \"list.h\"\nint *shared; static int own(void) { return 0; } int b(void);
            int main(void) { int x = 0; return own() + get(&x) + b(); }")
        .file("sub/b.c", "#include \"../list.h\"\nstatic int own(void) { return get(shared); }
            int b(void) { return own() + VALUE; } void unused(void) {}")
        .file("commands.json", r#"[
            {"directory": ".", "file": "a.c", "command": "cc -c -o a.o -MD a.c"},
            {"directory": "sub", "file": "b.c", "arguments": ["cc", "-D", "VALUE=1", "-c", "b.c"]}]"#)
        .args(&["c", "--compile-commands", "commands.json"]);
    let report = project.assert_as_marked();
    let mut names = report.names();
    names.sort_unstable();
    assert_eq!(names, ["b", "get", "main", "own", "own"]);
    assert!(!project.root.join("a.o").exists() && !project.root.join("a.d").exists());
}

#[test]
fn what_cannot_be_read_is_listed_as_unproved() {
    let library = Project::c("int first(int *p) { return *p; } static void hidden(void) {}");
    let report = library.report(&[]);
    assert_eq!((&*report.verdict, report.names()), ("proved", vec!["first"]));
    Project::c("static void hidden(void) {}").report(&[]).assert_unproved("input.c", "no `main`");

    let main = "void f(void); int main(void) { f(); }";
    let mixed = Project::c(main).file("b.cpp", "extern \"C\" void f() {}");
    mixed.report(&["b.cpp"]).assert_unproved("b.cpp", "C++");
    let twice = Project::c(main).file("a.c", "void f(void) {}").file("b.c", "void f(void) {}");
    twice.report(&["a.c", "b.c"]).assert_unproved("f", "more than one file");
    Project::c(main).report(&["--", "-fpack-struct"]).assert_unproved("input.c", "-fpack-struct");
}

#[test]
fn only_the_runs_that_reach_what_is_not_modelled_are_unproved() {
    for (statement, words) in [
        ("__asm__(\"nop\");", "inline assembly"),
        ("static jmp_buf buffer; setjmp(buffer);", "`setjmp`"),
        ("void elsewhere(void); elsewhere();", "`elsewhere`"),
        ("extern int elsewhere; return elsewhere;", "`elsewhere`"),
        ("extern void hook(void) __attribute__((weak)); if (!hook) return 1;", "`hook`"),
        ("_Complex double z = 1; z *= z;", "_Complex"),
    ] {
        let source = format!(
            "#include <setjmp.h>\nint main(void) {{ int taken = TAKEN; if (taken) {{ {statement} }} }}"
        );
        Project::c(&source).report(&["--", "-DTAKEN=1"]).assert_unproved("main", words);
        assert_eq!(Project::c(&source).report(&["--", "-DTAKEN=0"]).verdict, "proved");
    }
}
