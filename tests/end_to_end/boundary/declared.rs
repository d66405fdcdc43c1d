//! Functions with no source, and hooks, whose behaviour is declared in the configuration.

use super::assert_each_twin;
use crate::harness::{MANIFEST, Project, twins};

const FUNCTIONS: &str = r#"
db_open = { allocates = true, allocator = "db", nullable = true }
db_open_at = { allocates = true, allocator = "db", nullable = true, out = 1 }
db_close = { frees = 1, allocator = "db" }
db_name = { uses = 1, nullable = true }
db_adopt = { uses = 1, keeps = 2 }
db_bind = { keeps = 2, keeps-in = 1 }
db_step = { uses-kept = 1 }
db_read = { writes = [{ to = 1, size = 2 }] }
"hooks.get" = { allocates = true, size = [1, 2], zeroed = true, nullable = true }
"*.resize" = { allocates = true, frees = 1, size = 2, nullable = true }
release = { frees = 1 }
"#;

const PRELUDE: &str = "#include <stdlib.h>
    typedef struct db db;
    db *db_open(void); int db_open_at(db **); void db_close(db *); char *db_name(db *);
    void db_adopt(db *, void *), db_bind(db *, char *), db_step(db *), db_read(char *, int);
    struct hooks { void *(*get)(size_t, size_t), *(*resize)(void *, size_t); };
    struct { int id; struct hooks hooks; } context;
    void (*release)(void *);";

fn project(functions: &str, body: &str) -> Project {
    let source = format!("{PRELUDE}\nint main(void) {{\n{body}\n}}");
    Project::c(&source).file("shapecheck.toml", &format!("[functions]\n{functions}"))
}

#[test]
fn each_key_has_its_effect() {
    let open = "db *it = db_open(); if (!it) return 0;";
    for body in [
        "db *it = db_open(); «¦if (!it) return 0;»\n db_name(it); //~ null-deref\n db_close(it);",
        "OPEN //~ memory-leak\n «¦db_close(it);»",
        "OPEN «free¦db_close»(it); //~ mismatched-free",
        "OPEN db_close(it); «db_name(it);¦» //~ use-after-free",
        "OPEN void (*end)(db *) = db_close; end(it); «end(it);¦» //~ double-free",
        "db *it; if (db_open_at(&it)«, 0¦») return 0;\n db_name(it); //~ null-deref\n db_close(it);",
        "OPEN char *name = db_name(it), first = «1¦name» ? *name : 0; //~ null-deref\n db_close(it);",
        "OPEN void *block = malloc(1); //~ memory-leak\n «¦db_adopt(it, block);» db_close(it);",
        "OPEN char *text = calloc(1, 1); db_bind(it, text); «free(text);¦»
         db_step(it); //~ use-after-free\n «¦free(text);» db_close(it);",
        "char bytes[4]; db_read(bytes, «5¦4»); //~ out-of-bounds\n if (bytes[3]) return 1;",
        "struct hooks *hooks = &context.hooks; int *a = hooks->get(2, 4); if (!a) return 0;
         int *b = (*context.hooks.resize)(a, 12); if (!b) { release(a); return 0; }
         if («a¦b»[1]) b[3] = 0; //~ use-after-free\n release(b);",
    ] {
        for body in twins(&body.replace("OPEN", open)) {
            project(FUNCTIONS, &body).assert_as_marked();
        }
    }
}

#[test]
fn rust_is_served_too_and_proofs_list_the_declarations() {
    let source = r#"
        extern "C" { fn db_open() -> *mut u8; fn db_close(it: *mut u8); }
        «#[derive(Clone)]¦»
        pub struct Db(*mut u8);
        impl Db { pub fn open() -> Db { Db(unsafe { db_open() }) } }
        impl Drop for Db {
            fn drop(&mut self) { unsafe { db_close(self.0) } } //~ double-free
        }"#;
    let manifest = format!("{MANIFEST}[package.metadata.shapecheck.functions]\n{FUNCTIONS}");
    let make = |files: &[(&str, &str)]| Project::library(files[0].1).file("Cargo.toml", &manifest);
    let report = assert_each_twin(&[("src/lib.rs", source)], make);
    let assumption = "`db_open` does only what is declared: it returns a new block or null";
    assert!(
        report.function("Db::open").assumptions.iter().any(|it| it == assumption),
        "{report:?}"
    );
}

#[test]
fn a_wrong_declaration_is_named() {
    for (declaration, cause) in [
        ("f = { free = 1 }", "`f` is wrong: unknown field `free`"),
        ("f = { uses = 0 }", "the number of an argument, from 1"),
        ("f = { size = 1 }", "`size` needs `allocates = true`"),
        ("hooks.get = { frees = 1 }", "in quotes: \"hooks.get\""),
    ] {
        let run = project(declaration, "").run(&[]);
        assert!(
            run.stderr.contains(cause) && run.stderr.contains("shapecheck.toml"),
            "{}",
            run.stderr
        );
        assert_eq!(run.status, 2);
    }
    let report = project("db_close = { frees = 2 }", "db_close(0);").report(&[]);
    report.assert_unproved("main", "does not fit its declaration");
}
