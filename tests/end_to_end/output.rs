//! Formats, levels, exit statuses and the report.

use cargo_metadata::Message;
use cargo_metadata::diagnostic::DiagnosticLevel;

use crate::harness::Project;

const USE_AFTER_FREE: &str = "#include <stdlib.h>
struct node { struct node *next; };
int main(void) {
    struct node *node = malloc(sizeof *node);
    if (node) node->next = NULL; else return 1;
    free(node);
    /* é */ node->next = NULL;
}
";
const LEAK: &str = "#include <stdlib.h>\nint main(void) { return !malloc(1); }";
const UNPROVED: &str = "void unknown(void);\nint main(void) { unknown(); }";

#[test]
fn human() {
    let run = Project::c(USE_AFTER_FREE).run(&["-q"]);
    let expected = "\
error[shapecheck::use-after-free]: write to a freed `struct node`
 --> input.c:7:13
  |
4 |     struct node *node = malloc(sizeof *node);
  |                         -------------------- allocated here
5 |     if (node) node->next = NULL; else return 1;
6 |     free(node);
  |     ---------- freed here
7 |     /* é */ node->next = NULL;
  |             ^^^^^^^^^^^^^^^^^ `node` points to freed memory

";
    assert_eq!((run.status, &*run.stdout, &*run.stderr), (1, "", expected));
}

#[test]
fn short_with_its_summary() {
    let run = Project::c(USE_AFTER_FREE).run(&["--message-format", "short"]);
    let expected = "input.c:7:13: error[shapecheck::use-after-free]: write to a freed `struct node`
    Finished 0 proved, 1 faulty, 0 unproved in ";
    assert!(run.stderr.starts_with(expected), "{}", run.stderr);
}

#[test]
fn json_is_cargos_stream() {
    let run = Project::c(USE_AFTER_FREE).run(&["--message-format", "json"]);
    let messages: Vec<_> =
        Message::parse_stream(run.stdout.as_bytes()).map(Result::unwrap).collect();
    let [Message::CompilerMessage(message), Message::BuildFinished(end)] = &messages[..] else {
        panic!("{messages:?}");
    };
    let diagnostic = &message.message;
    assert!(!end.success);
    assert_eq!(diagnostic.level, DiagnosticLevel::Error);
    assert_eq!(diagnostic.code.as_ref().unwrap().code, "shapecheck::use-after-free");
    assert!(diagnostic.rendered.as_ref().unwrap().contains("--> input.c:7:13"));
    let span = diagnostic.spans.iter().find(|span| span.is_primary).unwrap();
    assert_eq!((span.line_start, span.column_start, span.column_end), (7, 13, 30));
    assert_eq!(
        &USE_AFTER_FREE[span.byte_start as usize..span.byte_end as usize],
        "node->next = NULL"
    );
    assert_eq!(span.text[0].highlight_start, 13);
}

#[test]
fn formats_combine_as_in_cargo() {
    let project = Project::c(USE_AFTER_FREE).args(&["-q", "-j", "-1"]);
    let run = project.run(&["--message-format=JSON,json-render-diagnostics"]);
    assert_eq!(run.stdout, "{\"reason\":\"build-finished\",\"success\":false}\n");
    assert_eq!((run.status, run.stderr), (1, project.run(&[]).stderr));

    let short = "--message-format=json-diagnostic-short";
    let run = project.run(&[short, "--message-format", "json-render-diagnostics"]);
    assert_eq!(run.stderr, project.run(&["--message-format=short"]).stderr);
    let run = project.run(&[short, "--message-format=json-diagnostic-rendered-ansi"]);
    assert!(run.stdout.contains(r#""rendered":"input.c:7:13: \u001b["#), "{}", run.stdout);

    for formats in
        ["json,json", "human,short", "short,json-diagnostic-short", "json-render-diagnostics,json"]
    {
        let run = project.run(&["--message-format", formats]);
        assert!(run.status == 2 && run.stderr.contains("two kinds"), "{formats}: {}", run.stderr);
    }
}

#[test]
fn colour_only_when_asked_for() {
    let project = Project::c(USE_AFTER_FREE);
    assert!(!project.run(&[]).stderr.contains('\u{1b}'));
    assert!(project.run(&["--color", "always", "-q"]).stderr.contains('\u{1b}'));
    assert!(!project.run(&["--color=always", "--message-format=json"]).stdout.contains("\\u001b"));
    let ansi = project.run(&["--message-format=json-diagnostic-rendered-ansi"]);
    assert!(ansi.stdout.contains("\\u001b"));
}

#[test]
fn levels_decide_the_exit_status() {
    for (source, flags, status, start) in [
        (USE_AFTER_FREE, "", 1, "error"),
        (USE_AFTER_FREE, "-W use-after-free", 0, "warning"),
        (USE_AFTER_FREE, "-A shapecheck::use_after_free", 0, ""),
        (USE_AFTER_FREE, "-A warnings", 1, "error"),
        (USE_AFTER_FREE, "-D use-after-free -A use-after-free", 0, ""),
        (USE_AFTER_FREE, "-A use-after-free -D use-after-free", 1, "error"),
        (LEAK, "", 0, "warning"),
        (LEAK, "-D memory-leak", 1, "error"),
        (LEAK, "-D warnings", 1, "error"),
        (LEAK, "-A warnings", 0, ""),
        (UNPROVED, "", 0, ""),
        (UNPROVED, "-D warnings", 0, ""),
        (UNPROVED, "-W unproved", 0, "warning"),
        (UNPROVED, "-D unproved", 1, "error"),
    ] {
        let run =
            Project::c(source).args(&["-q"]).run(&flags.split_whitespace().collect::<Vec<_>>());
        let level = run.stderr.split('[').next().unwrap();
        assert_eq!((run.status, level), (status, start), "with `{flags}`");
    }
}

#[test]
fn verbose_lists_what_is_unproved() {
    let run = Project::c(UNPROVED).run(&["-v", "--message-format=short"]);
    let expected = "input.c:2:5: note[shapecheck::unproved]: `main` is not proved: ";
    assert!(run.stderr.starts_with(expected) && run.stderr.contains("`unknown`"), "{}", run.stderr);
    assert_eq!(run.status, 0);
}

#[test]
fn the_report_keeps_its_verdict_whatever_the_levels() {
    let report = Project::c(USE_AFTER_FREE).report(&["-A", "use-after-free"]);
    let [finding] = &report.findings[..] else { panic!("{report}") };
    assert_eq!((&*report.verdict, &*finding.level), ("faulty", "allow"));
    assert_eq!(finding.function.as_deref(), Some("main"));
    assert_eq!(finding.trace.iter().map(|step| step.line).collect::<Vec<_>>(), [4, 6]);
    let main = report.function("main");
    assert_eq!((&*main.language, &*main.verdict, main.location.line), ("c", "faulty", 3));
}

#[test]
fn the_report_is_the_same_on_any_number_of_threads() {
    let project = Project::at("tests/programs/families/c/queue_tail/stale_tail.c");
    let [one, four] = ["1", "4"].map(|jobs| {
        project.report(&["-j", jobs]);
        std::fs::read(project.root.join("report.json")).unwrap()
    });
    assert_eq!(one, four);
}

#[test]
fn emitted_ir_can_be_read_back() {
    for stage in ["ir", "raw-ir"] {
        let run = Project::at("tests/programs/families/c/tailq/ok.c").run(&["--emit", stage]);
        let program = shapecheck_ir::parse(&run.stdout).unwrap();
        shapecheck_ir::verify(&program).unwrap();
        assert_eq!(program.roots.len(), 1);
        assert_eq!(program.to_string(), run.stdout);
    }
}
