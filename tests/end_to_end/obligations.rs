//! Each method is checked alone: what one costs the others, and what an edit of one costs.

use crate::harness::{Project, read};

/// Gives the first public struct a method that may change it, and that cannot be analysed.
fn with_opaque_method(source: &str) -> String {
    let header = source.lines().find_map(|line| line.strip_prefix("pub struct ")).unwrap();
    let (name, rest) = header.split_once('<').unwrap();
    let generics = rest.rsplit_once('>').unwrap().0;
    let params: Vec<&str> = generics.split(',').map(|it| it.split(':').next().unwrap()).collect();
    format!(
        "{source}
        impl<{generics}> {name}<{}> {{
            pub fn opaque(&mut self) {{
                unsafe {{ std::arch::asm!(\"/* {{}} */\", in(reg) self as *mut Self) }}
            }}
        }}",
        params.join(",")
    )
}

#[test]
fn a_method_that_cannot_be_analysed_costs_no_other_its_own_proof() {
    let families = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/families/rust");
    for family in std::fs::read_dir(families).unwrap() {
        let source = read(family.unwrap().path().join("ok.rs"));
        let report = Project::library(&with_opaque_method(&source)).report(&[]);
        assert!(report.findings.is_empty(), "{report}");
        let (added, others): (Vec<_>, Vec<_>) =
            report.functions.iter().partition(|it| it.name.ends_with("::opaque"));
        assert_eq!((&*added[0].verdict, added[0].blocked_by.len()), ("unproved", 0));
        for function in &others {
            let waits = function.blocked_by == [added[0].name.clone()];
            assert!(function.verdict == "proved" || waits, "{} is lost\n{report}", function.name);
        }
        assert!(others.iter().any(|it| !it.blocked_by.is_empty()), "nothing waits\n{report}");
    }
}

const STACK: &str = "
pub struct Stack(*mut Node);
struct Node(*mut Node, u128);
impl Stack {
    pub fn new() -> Self { Stack(std::ptr::null_mut()) }
    pub fn push(&mut self, value: u128) { self.0 = Box::into_raw(Box::new(Node(self.0, value))) }
    pub fn pop(&mut self) { if !self.0.is_null() { self.0 = unsafe { Box::from_raw(self.0) }.0 } }
    pub fn set(&mut self) { if !self.0.is_null() { unsafe { (*self.0).1 ^= MASK } } }
}
impl Drop for Stack {
    fn drop(&mut self) { while !self.0.is_null() { self.pop() } }
}";

#[test]
fn an_edit_that_keeps_the_invariant_costs_one_obligation() {
    let project = Project::library(&STACK.replace("MASK", "1 << 100"));
    assert_eq!(project.report(&[]).verdict, "proved");
    // The text is new to the cache, which outlives a run of the tests.
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_nanos();
    let project = project.file("src/lib.rs", &STACK.replace("MASK", &now.to_string()));
    assert_eq!(project.fresh(&[]), "5 of 6 obligations");
}

#[test]
fn the_last_line_names_what_the_others_wait_for() {
    let source = STACK.replace("(*self.0).1 ^= MASK", "std::arch::asm!(\"nop\")");
    let run = Project::library(&source).run(&[]);
    let summary = "1 proved, 0 faulty, 4 unproved (3 only wait for `Stack::set`)";
    assert!(run.stderr.contains(summary), "{}", run.stderr);
}
