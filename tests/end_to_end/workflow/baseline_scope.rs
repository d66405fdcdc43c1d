//! A run speaks only for the entries of a baseline that it checked.

use crate::harness::Project;

const UPDATE: [&str; 2] = ["--update-baseline", "--record-proofs"];
const PAST_THE_END: &str = "unsafe { *[1u8; 4].as_ptr().add(4) }";

impl Project {
    /// Updates the baseline, and gives the functions of its findings and those of its proofs.
    fn update(&self, arguments: &[&str]) -> [String; 2] {
        assert_eq!(self.short(&[arguments, &UPDATE].concat()), (0, String::new()));
        ["findings", "proofs"].map(|kind| {
            let section = &self.json("baseline.json")["builds"][0];
            let entries = section[kind].as_array().unwrap().iter();
            entries.map(|it| it["function"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
        })
    }

    #[track_caller]
    fn assert_left_alone(&self, arguments: &[&str]) {
        let before = self.read("baseline.json");
        assert_eq!(self.short(arguments), (0, String::new()));
        self.update(arguments);
        assert_eq!(self.read("baseline.json"), before);
    }
}

fn library(source: &str) -> Project {
    Project::library(source).args(&["--baseline", "baseline.json"])
}

#[test]
fn other_targets_keep_their_entries_until_their_code_is_deleted() {
    let rest = format!(
        "pub unsafe fn read(it: *const u8) -> u8 {{ *it }}
        unsafe fn helper(it: *const u8) -> u8 {{ *it }}
        #[cfg(test)]
        mod tests {{
            #[test]
            fn bad() {{ assert!({PAST_THE_END} > 0) }}
            #[test]
            fn good() {{ unsafe {{ super::helper(&1); }} }}
        }}"
    );
    let project = library(&format!("pub fn get() -> u8 {{ {PAST_THE_END} }}\n{rest}"))
        .file("examples/own.rs", &format!("fn main() {{ assert!({PAST_THE_END} > 0) }}"))
        .file("examples/call.rs", "fn main() { unsafe { input::read(std::ptr::null()); } }");
    assert_eq!(
        project.update(&["--all-targets"]),
        ["main get read tests::bad", "helper tests::good"]
    );

    // Without the example, `read` is proved, and that is all that the update has to add.
    assert_eq!(project.short(&["--lib"]), (0, String::new()));
    assert_eq!(project.update(&["--lib"]), ["main get read tests::bad", "helper read tests::good"]);
    project.assert_left_alone(&["--lib"]);

    let project = project.file("src/lib.rs", &rest.replace("fn bad", "fn renamed"));
    std::fs::remove_file(project.root.join("examples/own.rs")).unwrap();
    assert_eq!(project.short(&["--lib"]).1.matches("stale-baseline").count(), 3);
    assert_eq!(project.update(&["--lib"])[0], "read");
    let project = project.file("examples/call.rs", "fn main() {}");
    assert_eq!(project.update(&["--all-targets"])[0], "tests::renamed");
}

#[test]
fn entries_that_name_no_run_are_judged_by_their_code() {
    let source = format!("pub fn get() -> u8 {{ {PAST_THE_END} }}");
    let project =
        library(&source).file("examples/e.rs", &format!("{source} fn main() {{ get(); }}"));
    assert_eq!(project.update(&["--all-targets"])[0], "get get");
    let mut baseline = project.json("baseline.json");
    for entry in baseline["builds"][0]["findings"].as_array_mut().unwrap() {
        entry.as_object_mut().unwrap().retain(|key, _| key != "selection" && key != "from");
    }
    let project =
        project.file("baseline.json", &baseline.to_string()).file("src/lib.rs", "pub fn get() {}");
    assert_eq!(project.update(&["--lib"])[0], "get");
    assert_eq!(project.short(&["--all-targets"]), (0, String::new()));
}

#[test]
fn a_fault_of_one_profile_is_not_stale_in_another() {
    let source = format!(
        "pub fn get() -> u8 {{ if cfg!(debug_assertions) {{ 0 }} else {{ {PAST_THE_END} }} }}"
    );
    let project = library(&source);
    assert_eq!(project.update(&["--release"])[0], "get");
    assert_eq!(project.short(&[]), (0, String::new()));
    assert_eq!(project.update(&[])[0], "get");
}

#[test]
fn other_c_files_flags_and_excluded_paths_keep_their_entries() {
    let faulty = |name: &str| format!("int {name}(void) {{ int *it = 0; return *it; }}\n");
    let project = Project::empty()
        .file("a.c", &format!("#ifdef EXTRA\n{}#endif\n{}", faulty("extra"), faulty("a")))
        .file("b.c", &format!("{}int zero(void) {{ return 0; }}", faulty("b")))
        .file("other.toml", "exclude = ['b.c']")
        .args(&["c", "--baseline", "baseline.json"]);
    project.run(&[&UPDATE[..], &["a.c", "b.c", "--", "-D", "EXTRA"]].concat());
    assert_eq!(project.update(&["a.c", "b.c"]), ["a extra b", "zero"]);
    let (status, text) = project.short(&["a.c", "b.c", "--settings=other.toml"]);
    assert!(status == 1 && text.contains("lost-proof") && !text.contains("stale"), "{text}");
    assert_eq!(project.short(&["a.c"]), (0, String::new()));
    assert_eq!(project.update(&["a.c"]), ["a extra b", "zero"]);

    let project = project.file("a.c", &faulty("a"));
    std::fs::remove_file(project.root.join("b.c")).unwrap();
    assert_eq!(project.update(&["a.c"]), ["a", ""]);
}
