//! Each kind of fault in C is found at its place, and its mended twin has none.

use crate::harness::{self, Project, Report};

const HEADERS: &str = "#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int __VERIFIER_nondet_int(void);
void __VERIFIER_assume(int);
";

/// In `source`, `«faulty¦mended»` gives the two forms of each place where the twins differ.
fn twins(source: &str) -> [Project; 2] {
    harness::twins(source).map(|source| Project::c(&(HEADERS.to_owned() + &source)))
}

/// Branches on a float before `main`, so that no run confirms anything and the proof stands alone.
const NO_CONFIRMATION: &str = "
double real = 1; int side;
__attribute__((constructor)) static void blur(void) { if (real * 2 > 3) side = 1; }";

/// The fault is confirmed, the proof fails on it too, and the twin is proved.
#[track_caller]
fn found(source: &str) {
    let report = found_with_twin(source);
    assert_eq!(report.verdict, "proved", "{report}");
}

/// The same, but the twin need only have no confirmed fault.
#[track_caller]
fn found_with_twin(source: &str) -> Report {
    let [faulty, mended] = twins(source);
    faulty.assert_as_marked();
    let blurred = faulty.file("blur.c", NO_CONFIRMATION).report(&["blur.c"]);
    assert_eq!(blurred.verdict, "unproved", "{blurred}");
    let report = mended.report(&[]);
    assert_eq!(report.confirmed().count(), 0, "{report}");
    report
}

#[test]
fn allocation_may_fail() {
    let source = "int main(void) { int *p = malloc(4); «¦if (p)»
        *p = 1; //~ null-deref
        free(p); }";
    found(source);
    let [faulty, _] = twins(source);
    assert_eq!(faulty.report(&["--assume-malloc-succeeds"]).confirmed().count(), 0);
}

#[test]
fn frees() {
    found(
        "int main(void) { char *p = malloc(2); free(p); «¦p = 0;»
        free(p); } //~ double-free",
    );
    found(
        "int main(void) { char *p = malloc(2); if (p)
        free(p «+ 1¦»); } //~ invalid-free",
    );
    found(
        "int main(void) { int x, *p = «&x¦0»;
        free(p); } //~ invalid-free",
    );
    found(
        "int main(void) {
        char *p = calloc(2, 2); //~ memory-leak
        «¦free(p);» }",
    );
}

#[test]
fn realloc_moves_the_block() {
    found(
        "int main(void) { char *p = malloc(2), *q; if (!p || !(q = realloc(p, 9))) abort();
        «p¦q»[0] = 1; //~ use-after-free
        free(q); }",
    );
}

#[test]
fn every_way_out_of_a_block_ends_its_variables() {
    for block in [
        "{ STORAGE int x = 0; p = &x; }",
        "for (;;) { STORAGE int x = 0; p = &x; break; }",
        "do { STORAGE int x = 0; p = &x; continue; } while (0);",
        "{ { STORAGE int x = 0; p = &x; goto out; } } out:;",
        "switch (1) { STORAGE int x; case 1: x = 0; p = &x; }",
        "p = ({ STORAGE int x = 0; &x; });",
        "«if (1)¦» p = &(int){ 0 };",
        "int n = 2; «{¦» int x[n]; x[0] = 0; p = x; «}¦»",
    ] {
        let block = block.replace("STORAGE", "«¦static»");
        found(&format!("int main(void) {{ int *p; {block}\n return *p; }} //~ use-after-scope"));
    }
}

#[test]
fn alloca_lasts_until_the_function_returns() {
    found(
        "char *f(void) { char *p; { p = alloca(1); } *p = 0; return «p¦\"\"»; }
        int main(void) { return *f(); } //~ use-after-scope",
    );
}

#[test]
fn bounds() {
    found(
        "int main(void) { int a[3]; for (int i = 0; i «<=¦<» 3; i++)
        a[i] = 0; } //~ out-of-bounds",
    );
    found(
        "int main(void) { char a[«3¦4»];
        strcpy(a, \"abc\"); } //~ out-of-bounds",
    );
    found(
        "int main(void) { char a[4], b[8] = { 0 };
        memcpy(a, b, sizeof «b¦a»); } //~ out-of-bounds",
    );
    found(
        "int main(void) { char a[«3¦4»] = \"abc\";
        printf(\"%d %s\", 1, a); } //~ out-of-bounds",
    );
    found(
        "int main(void) { char a[4];
        «sprintf(a¦snprintf(a, 4», \"%d\", 1234); } //~ out-of-bounds",
    );
    found(
        "int second(int n, ...) { va_list a; va_start(a, n); va_arg(a, int);
        return va_arg(a, int); } //~ out-of-bounds
        int main(void) { return second(0, 1 «¦, 2»); }",
    );
}

#[test]
fn uninitialised_values_may_be_copied_but_not_used() {
    found(
        "struct s { int a, b; }; int main(void) { struct s x, y; x.a = 1; y = x;
        if (y.«b¦a») return 1; } //~ uninit-read",
    );
    found_with_twin(
        "struct s { unsigned a : 1, b : 1; }; int main(void) { struct s x; x.a = 1;
        if (x.«b¦a») return 1; } //~ uninit-read",
    );
    found(
        "int f(int n) { if (n) return 1; } int main(void) {
        if (f(«0¦1»)) return 1; } //~ uninit-read",
    );
}

#[test]
fn assertions_and_inputs() {
    found(
        "int main(void) { int n = __VERIFIER_nondet_int(); «¦__VERIFIER_assume(n > 0);»
        assert(n != 0); } //~ assertion-failure",
    );
    found(
        "int main(void) { if («1¦0»)
        __builtin_unreachable(); } //~ invalid-value",
    );
}

#[test]
fn main_gets_any_arguments() {
    found(
        "int main(int argc, char **argv) { int *p = 0; (void)argv; if (argc «> 1¦< 1»)
        return *p; } //~ null-deref",
    );
    Project::c("int main(int argc, char **argv) { return argv[1][0]; } //~ null-deref")
        .assert_as_marked();
}

#[test]
fn the_programs_own_definition_replaces_a_model() {
    found(
        "«size_t strlen(const char *s) { return 9; }¦» int main(void) { char a[2];
        a[strlen(\"a\")] = 0; } //~ out-of-bounds",
    );
}

#[test]
fn sv_comp_rules() {
    let source = "#include <assert.h>
        #include <stdlib.h>
        void reach_error(void) {}
        struct s { int n[20]; int *p; };
        int main(void) {
            int n; struct s *s = malloc(sizeof *s); s->p = 0;
            if (n) { reach_error(); return *s->p; }
            assert(s->n[19]);
            FREE;
        }";
    let report = Project::c(source).report(&["--sv-comp", "--", "-DFREE=free(s)"]);
    assert_eq!(report.confirmed().count(), 0, "{report}");
    let report = Project::c(source).report(&["--sv-comp", "--", "-DFREE="]);
    assert_eq!(report.confirmed().map(|it| &*it.code).collect::<Vec<_>>(), ["memory-leak"]);
}

#[test]
fn the_target_comes_from_the_flags() {
    let project = Project::c("int main(void) { char a[4]; *(void **)a = 0; }");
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

#[test]
fn a_branch_on_a_float_neither_confirms_nor_hides_a_fault() {
    let source = "int main(void) { double d = 1; int *p = 0; if (d * 2 > 3) return *p; }";
    let report = Project::c(source).report(&[]);
    assert_eq!(report.verdict, "unproved");
    let uninitialised = Project::c("int main(void) { double d; if (d * 2 > 3) return 1; }");
    uninitialised.report(&[]).assert_unproved("main", "uninit-read");
}
