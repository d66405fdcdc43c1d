//! `[package.metadata.shapecheck]`, its workspace twin and `shapecheck.toml`.

use super::USE_AFTER_FREE;
use crate::bad_input::assert_refused;
use crate::harness::Project;

fn with_settings(text: &str) -> Project {
    Project::c(USE_AFTER_FREE).file("shapecheck.toml", text)
}

#[test]
fn flags_override_levels() {
    let project = with_settings("levels.use-after-free = 'warn'");
    let (status, text) = project.short(&[]);
    assert!(status == 0 && text.contains("warning["), "{text}");
    assert_eq!(project.short(&["-D", "use-after-free"]).0, 1);
    let project = project.file("ci/other.toml", "levels.use-after-free = 'allow'");
    assert_eq!(project.short(&["--settings", "ci/other.toml"]), (0, String::new()));
}

#[test]
fn bad_settings_are_refused_with_the_nearest_word() {
    for (text, words) in [
        ("exlude = []", "did you mean `exclude`?"),
        ("zzz = 1", "expected one of budget, contracts"),
        ("levels.unprooved = 'deny'", "did you mean `unproved`?"),
        ("levels.unproved = 'denied'", "did you mean `deny`?"),
        ("budget = 0", "give a percentage"),
        ("exclude = 'vendor'", "must be a list"),
        ("exclude = ['a[']", "is no pattern"),
        ("functions = 1", "must be a table"),
        ("budget =", "cannot parse"),
    ] {
        assert_refused(&with_settings(text), &[], &["shapecheck.toml", words]);
    }
    assert_refused(&Project::c(USE_AFTER_FREE), &["--settings", "absent.toml"], &["absent.toml"]);
}

#[test]
fn a_small_budget_costs_a_proof() {
    let project =
        Project::at("tests/programs/families/c/avl/ok.c").file("shapecheck.toml", "budget = 1");
    assert_eq!(project.report(&[]).verdict, "unproved");
    let project =
        Project::at("tests/programs/families/c/tailq/ok.c").file("shapecheck.toml", "budget = 1");
    assert_eq!(project.report(&["--budget", "100"]).verdict, "proved");
}

#[test]
fn excluded_code_is_silent_and_never_proved() {
    let project = with_settings("exclude = ['*.c']");
    assert_eq!(project.short(&["-D", "unproved"]), (0, String::new()));
    project.report(&[]).assert_unproved("main", "excluded");
}

#[test]
fn a_fault_in_excluded_code_shows_if_other_code_leads_to_it() {
    let (status, text) = Project::c("int get(int *); int main(void) { return get(0); }")
        .file("vendor/get.c", "int get(int *p) { return *p; }")
        .file("shapecheck.toml", "exclude = ['vendor']")
        .short(&["vendor/get.c"]);
    assert!(status == 1 && text.starts_with("vendor/get.c:1:"), "{text}");
}

#[test]
fn a_package_overrides_its_workspace() {
    let source = "pub fn read() -> u8 { let p = std::ptr::null(); unsafe { *p } }";
    let package = |name| format!("[package]\nname = '{name}'\nedition = '2021'\n");
    let workspace = "[workspace]\nmembers = ['a', 'b', 'c']\nresolver = '2'
        [workspace.metadata.shapecheck]\nlevels.null-deref = 'warn'\nexclude = ['c']";
    let own = "[package.metadata.shapecheck]\nlevels.null-deref = 'deny'";
    let report = Project::empty()
        .file("Cargo.toml", workspace)
        .file("a/Cargo.toml", &package("a"))
        .file("b/Cargo.toml", &(package("b") + own))
        .file("c/Cargo.toml", &package("c"))
        .file("a/src/lib.rs", source)
        .file("b/src/lib.rs", source)
        .file("c/src/lib.rs", source)
        .report(&[]);
    let levels: Vec<_> =
        report.findings.iter().map(|it| (&*it.location.file, &*it.level)).collect();
    assert_eq!(levels, [("a/src/lib.rs", "warning"), ("b/src/lib.rs", "error")]);
    let verdicts: Vec<_> = report.functions.iter().map(|it| &*it.verdict).collect();
    assert_eq!(verdicts, ["faulty", "faulty", "unproved"]);
}
