//! `--baseline`, and the stored formats.

use super::USE_AFTER_FREE;
use crate::bad_input::assert_refused;
use crate::harness::Project;

const UPDATE: [&str; 1] = ["--update-baseline"];

fn with_baseline(source: &str) -> Project {
    Project::c(source).args(&["--baseline", "baseline.json"])
}

#[test]
fn it_accepts_what_was_there_wherever_that_moves_and_nothing_else() {
    let project = with_baseline(USE_AFTER_FREE);
    assert_refused(&project, &[], &["there is no baseline", "--update-baseline"]);
    assert_eq!(project.short(&UPDATE), (0, String::new()));
    let project = project.file("input.c", &format!("\n\n{}", USE_AFTER_FREE.replace("    ", "  ")));
    assert_eq!(project.short(&["-D", "warnings"]), (0, String::new()));

    let second = "if (rand()) return !node->next; node->next = NULL;";
    let project = project.file("input.c", &USE_AFTER_FREE.replace("node->next = NULL;", second));
    let run = project.run(&[]);
    assert_eq!(
        (run.status, run.stderr.matches("use-after-free").count()),
        (1, 2),
        "{}",
        run.stderr
    );

    let project = project.file("input.c", "int main(void) { return 0; }");
    let (status, text) = project.short(&[]);
    assert!(status == 0 && text.starts_with("baseline.json:"), "{text}");
    assert!(text.contains("stale-baseline]: the baseline accepts 1 `use-after-free` in `main`"));
    project.short(&UPDATE);
    assert_eq!(project.short(&[]), (0, String::new()));
}

#[test]
fn a_proof_may_not_be_lost_or_assume_more() {
    let program = |body: &str| format!("void unknown(void);\nint main(int count) {{ {body}; }}");
    let mut project = with_baseline(&program("return 0"));
    assert_eq!(project.short(&["--update-baseline", "--record-proofs"]), (0, String::new()));
    for (body, words) in [
        ("unknown()", "`main` is no longer proved"),
        ("return count", "the proof of `main` now assumes more"),
    ] {
        project = project.file("input.c", &program(body));
        let (status, text) = project.short(&[]);
        assert!(status == 1 && text.starts_with("input.c:2:5: error[shapecheck::lost-proof]"));
        assert!(text.contains(words), "{text}");
    }
    project.short(&UPDATE);
    assert_eq!(project.short(&[]), (0, String::new()));
    assert_eq!(project.json("baseline.json")["builds"][0]["proofs"][0]["function"], "main");
}

#[test]
fn each_set_of_features_has_its_own_record() {
    let manifest =
        "[package]\nname = 'input'\nedition = '2021'\n[features]\nextra = []\n[workspace]";
    let project = Project::library("pub fn get(it: &u8) -> u8 { unsafe { *(it as *const u8) } }")
        .file("Cargo.toml", manifest)
        .args(&["--baseline", "baseline.json"]);
    project.short(&["--update-baseline", "--record-proofs"]);
    let (status, text) = project.short(&["-F", "extra"]);
    assert!(status == 1 && text.contains("none of `input`") && text.contains("[extra]"), "{text}");
    project.short(&["-F", "extra", "--update-baseline"]);
    let builds = &project.json("baseline.json")["builds"];
    assert_eq!(builds[0]["proofs"], builds[1]["proofs"]);
    assert_eq!(builds[1]["features"][0], "extra");
}

#[test]
fn a_file_that_cannot_be_read_is_refused_and_left_alone() {
    for (text, words) in [
        (r#"{"format": 2, "builds": 0}"#, "install a newer cargo-shapecheck"),
        (r#"{"format": 1, "builds": 0}"#, "cannot read the baseline"),
        ("[]", "it is no baseline"),
        ("<<<<<<< ours", "line 1"),
    ] {
        let project = with_baseline(USE_AFTER_FREE).file("baseline.json", text);
        assert_refused(&project, &UPDATE, &["baseline.json", words]);
        assert_eq!(project.read("baseline.json"), text);
    }
}

/// The samples are what release 0.1.0 wrote. They must never be edited.
#[test]
fn format_1_still_opens() {
    let project = with_baseline(include_str!("format_1/input.c"));
    let target = project.report(&UPDATE).build["target"].to_string();
    let here = |sample: &str| sample.replace("\"x86_64-linux-gnu\"", &target);
    let project = project.file("baseline.json", &here(include_str!("format_1/baseline.json")));
    assert_eq!(project.short(&["-D", "warnings", "--report", "report.json"]), (0, String::new()));
    let sample = serde_json::from_str(include_str!("format_1/report.json")).unwrap();
    assert_has_fields(&project.json("report.json"), &sample);

    let source = include_str!("format_1/input.c").replace("return 0;", "return unknown();");
    let (status, text) = project.file("input.c", &source).short(&[]);
    assert!(status == 1 && text.contains("`zero` is no longer proved"), "{text}");
}

fn assert_has_fields(today: &serde_json::Value, sample: &serde_json::Value) {
    assert_eq!(std::mem::discriminant(today), std::mem::discriminant(sample), "{today}, {sample}");
    for (key, value) in sample.as_object().into_iter().flatten() {
        assert_has_fields(today.get(key).unwrap_or_else(|| panic!("`{key}` is gone")), value);
    }
    if let Some(first) = sample.get(0) {
        assert_has_fields(&today[0], first);
    }
}
