//! `// shapecheck: allow(CODE) reason`.

use super::USE_AFTER_FREE;
use crate::harness::Project;

const FAULT: &str = "    node->next = NULL;";
const ALLOW: &str = "shapecheck: allow(use-after-free) the pool keeps it mapped";

fn with(old: &str, new: &str) -> Project {
    Project::c(&USE_AFTER_FREE.replace(old, new))
}

#[test]
fn a_comment_covers_its_line_or_the_next_statement_or_item() {
    for project in [
        with(FAULT, &format!("{FAULT} // {ALLOW}")),
        with(FAULT, &format!("/* {ALLOW} */\n// More words.\nif (node) {{\n{FAULT}\n}}")),
        with("int main", &format!("// {ALLOW}\nint\nmain")),
    ] {
        assert_eq!(project.short(&["-D", "warnings"]), (0, String::new()));
    }
}

#[test]
fn an_allowed_finding_stays_in_the_report() {
    let project = with(FAULT, &format!("{FAULT} // {ALLOW}"));
    let report = project.report(&[]);
    assert_eq!((&*report.verdict, &*report.findings[0].level), ("faulty", "allow"));
    assert_eq!(project.json("report.json")["findings"][0]["suppressed"], "comment");
}

#[test]
fn a_comment_that_allows_nothing_is_reported_and_hides_nothing() {
    for (project, words) in [
        (with("    free", &format!("// {ALLOW}\nfree")), "there is no `use-after-free` here"),
        (with(FAULT, &format!("{FAULT} // shapecheck: allow(null-deref) x")), "no `null-deref`"),
        (with(FAULT, &format!("{FAULT} // shapecheck: allow(use-after-free)")), "no reason"),
        (with(FAULT, &format!("{FAULT} // shapecheck: allow(use-after-fre) x")), "did you mean"),
        (with(FAULT, &format!("{FAULT} // shapecheck: allow(warnings) x")), "neither a code"),
        (with(FAULT, &format!("{FAULT} // shapecheck: ignore")), "write `// shapecheck: allow"),
    ] {
        let (status, text) = project.short(&[]);
        assert!(status == 1 && text.contains("warning[shapecheck::unused-allow]"), "{text}");
        assert!(text.contains(words), "{text}");
    }
    let (status, text) = with(FAULT, &format!("\"// {ALLOW}\"; {FAULT}")).short(&[]);
    assert!(status == 1 && text.lines().count() == 1, "{text}");
}

#[test]
fn rust_has_them_too() {
    let (status, text) = Project::library(
        "extern \"C\" { fn unknown(); }
        // shapecheck: allow(unproved) it is a system call
        #[inline]
        pub fn call<'a>() { unsafe { unknown() } }
        pub fn read() -> u8 {
            let pointer = std::ptr::null();
            // shapecheck: allow(null-deref, double-free) address 0 is mapped
            unsafe {
                *pointer
            }
        }",
    )
    .short(&["-D", "unproved"]);
    let expected = "src/lib.rs:7:13: warning[shapecheck::unused-allow]: there is no `double-free` here to allow\n";
    assert_eq!((status, &*text), (0, expected));
}
