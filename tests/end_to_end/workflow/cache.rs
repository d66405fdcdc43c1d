//! The cache: what it reuses, and that nobody can tell.

use super::USE_AFTER_FREE;
use crate::cargo_builds::BUILD_SCRIPT;
use crate::harness::Project;

/// Three roots: a type with a fault, a proof and a possible fault.
pub const LIBRARY: &str = "
pub fn first(it: &u8) -> u8 { unsafe { *(it as *const u8) } }
pub fn rare(key: u64) -> u8 {
    let pointer: *const u8 = if key.wrapping_mul(key) == 0x9e37_79b9_7f4a_7c19 { std::ptr::null() } else { &0 };
    unsafe { *pointer }
}
pub struct Slot<T>(*mut T);
impl<T> Slot<T> {
    pub fn new(value: T) -> Self { Slot(Box::into_raw(Box::new(value))) }
    pub fn clear(&mut self) { Some(self.0).map(|it| unsafe { drop(Box::from_raw(it)) }); }
}";

impl Project {
    /// What was reused. The report must be that of a check with no cache.
    pub fn fresh(&self, arguments: &[&str]) -> String {
        let run = self.run(&[&["-v", "--report", "cached.json"], arguments].concat());
        self.run(&[&["--no-cache", "--report", "report.json"], arguments].concat());
        assert_eq!(self.read("cached.json"), self.read("report.json"));
        run.stderr
            .lines()
            .find_map(|line| line.trim().strip_prefix("Fresh "))
            .unwrap_or_default()
            .into()
    }
}

#[test]
fn only_obligations_whose_code_changed_are_checked_again() {
    let project = Project::library(LIBRARY);
    project.run(&[]);
    assert_eq!(project.fresh(&[]), "nothing has changed since the last check");
    // The text is new to the cache, which outlives a run of the tests.
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_nanos();
    let changed = format!("{{ *(it as *const u8) ^ *Box::new({now}_u128) as u8 }}");
    let project = project.file(
        "src/lib.rs",
        &format!("\n\n{}", LIBRARY.replace("{ *(it as *const u8) }", &changed)),
    );
    assert_eq!(project.fresh(&[]), "5 of 6 obligations");
}

#[test]
fn a_header_that_cargo_does_not_watch_is_still_an_input() {
    let script =
        BUILD_SCRIPT.replace("println!(\"", "println!(\"cargo:rerun-if-changed=build.rs\\n");
    let project =
        Project::library("extern \"C\" { fn get() -> u8; } pub fn f() -> u8 { unsafe { get() } }")
            .file("build.rs", &script)
            .file("files.txt", "get.c")
            .file(
                "get.c",
                "#include \"index.h\"\nchar get(void) { char all[2] = {0}; return all[INDEX]; }",
            )
            .file("index.h", "#define INDEX 1");
    assert_eq!(project.report(&[]).verdict, "proved");
    assert!(project.run(&["-v"]).stderr.contains("nothing has changed"));
    assert_eq!(project.file("index.h", "#define INDEX 2").report(&[]).verdict, "faulty");
}

#[test]
fn a_reused_reason_names_the_present_line() {
    let source = "void unknown(void);\nint main(void) { unknown(); }";
    let project = Project::c(source).args(&["--target-dir", "target"]);
    project.report(&[]).assert_unproved("main", "(input.c:2)");
    let project = project.file("input.c", &format!("\n{source}"));
    assert_eq!(project.fresh(&[]), "1 of 1 obligations");
    project.report(&[]).assert_unproved("main", "(input.c:3)");
}

#[test]
fn the_key_covers_options_and_a_damaged_cache_is_rebuilt() {
    let project = Project::c(USE_AFTER_FREE).args(&["--target-dir", "target"]);
    assert_eq!(project.fresh(&[]), "");
    let project = project.file("input.c", &format!("\n{USE_AFTER_FREE}"));
    assert_eq!(project.fresh(&[]), "1 of 1 obligations");
    for option in ["--budget=50", "--without=clumping", "--assume-malloc-succeeds"] {
        assert_eq!(project.fresh(&[option]), "", "with {option}");
    }

    let folder = project.root.join("target/shapecheck/cache");
    let entries: Vec<_> = folder.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    let texts: Vec<_> = entries.iter().map(|it| std::fs::read_to_string(it).unwrap()).collect();
    let damages: [&dyn Fn(usize) -> String; 3] = [
        &|index| texts[index].replace("Write", "Read"),
        &|index| texts[index][..90].to_owned(),
        &|index| texts[(index + 1) % texts.len()].clone(),
    ];
    for damage in damages {
        (0..entries.len())
            .for_each(|index| std::fs::write(&entries[index], damage(index)).unwrap());
        assert_eq!(project.fresh(&[]), "");
    }
    assert_eq!(project.fresh(&[]), "1 of 1 obligations");
}
