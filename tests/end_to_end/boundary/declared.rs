//! Wrong declarations of functions with no source. Right ones are in `tests/programs/declared`.

use crate::harness::Project;

fn project(functions: &str, body: &str) -> Project {
    let source = format!("void db_close(void *);\nint main(void) {{ {body} }}");
    Project::c(&source).file("shapecheck.toml", &format!("[functions]\n{functions}"))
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
