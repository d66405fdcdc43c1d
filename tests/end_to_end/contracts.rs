//! Contracts in both languages, and side files. `«faulty¦mended»` gives a program and its twin.

use std::path::Path;
use std::process::Command;

use crate::bad_input::assert_refused;
use crate::cargo_builds::BUILD_SCRIPT;
use crate::harness::{Finding, MANIFEST, Project, Report, twins};

const CONTRACTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/contracts");

const C_LIST: &str = "
#include <stdlib.h>
struct node { struct node *next, *prev; };
int __VERIFIER_nondet_int(void);
static struct node *push(struct node *list) {
    struct node *node = malloc(sizeof *node);
    if (!node) abort();
    node->next = list;
    node->prev = NULL;
    if (list) list->prev = node;
    return node;
}
static struct node *reverse(struct node *list) {
    struct node *last = NULL;
    while (list) {
        last = list;
        list = last->next;
        last->next = last->prev;
        «¦last->prev = list;»
    }
    return last;
}
int main(void) {
    struct node *list = NULL;
    while (__VERIFIER_nondet_int()) list = push(list);
    list = reverse(list);
    while (list) { struct node *next = list->next; free(list); list = next; }
    return 0;
}";

const C_SIDE_FILE: &str = "
#include <shapecheck.h>
int is_dll(const struct node *node, const struct node *prev) {
    return !node || (node->prev == prev && is_dll(node->next, node));
}
SHAPECHECK_CONTRACT(reverse)(struct node *const first) {
    SHAPECHECK_REQUIRES(is_dll(first, NULL));
    SHAPECHECK_ENSURES_RESULT(struct node *result, is_dll(result, NULL)); //~ broken-invariant
}";

const RUST_STACK: &str = "
use std::ptr::null_mut;
pub struct Node<T> { next: *mut Node<T>, prev: *mut Node<T>, value: T }
pub struct Stack<T> { top: *mut Node<T> }
unsafe fn is_dll<T>(node: *const Node<T>, prev: *const Node<T>) -> bool {
    node.is_null() || prev == (*node).prev && is_dll((*node).next, node)
}
impl<T> Stack<T> {
    shapecheck::invariant!(|stack| is_dll(stack.top, null_mut()));
    pub fn new() -> Self { Stack { top: null_mut() } }
    pub fn push(&mut self, value: T) {
        let node = Box::into_raw(Box::new(Node { next: self.top, prev: null_mut(), value }));
        if !self.top.is_null() { unsafe { (*self.top).prev = node } }
        self.top = node;
    }
    pub fn pop(&mut self) -> Option<T> { //~ broken-invariant
        if self.top.is_null() { return None; }
        let node = unsafe { Box::from_raw(self.top) };
        self.top = node.next;
        «¦if !self.top.is_null() { unsafe { (*self.top).prev = null_mut() } }»
        Some(node.value)
    }
}
impl<T> Drop for Stack<T> {
    fn drop(&mut self) {
        while !self.top.is_null() { self.top = unsafe { Box::from_raw(self.top) }.next; }
    }
}";

/// A library that depends on the `shapecheck` crate.
pub fn library(source: &str) -> Project {
    let manifest = format!("{MANIFEST}[dependencies]\nshapecheck = {{ path = {CONTRACTS:?} }}\n");
    Project::library(source).file("Cargo.toml", &manifest)
}

fn c(source: &str) -> Project {
    Project::c(&format!("#include <stdlib.h>\n#include <shapecheck.h>\n{source}"))
}

/// The fault is confirmed where it is marked, and the twin is proved. Gives the fault's report.
#[track_caller]
fn found(project: fn(&str) -> Project, source: &str) -> Report {
    let [faulty, mended] = twins(source);
    project(&mended).assert_as_marked();
    project(&faulty).assert_as_marked()
}

/// Runs cargo in the project, as its user would, and gives all that it prints.
#[track_caller]
pub fn cargo(project: &Project, arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO"));
    command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("native"));
    succeed(command.args(arguments).current_dir(&project.root))
}

/// Compiles a file with every usual warning as an error.
#[track_caller]
pub fn compile_strictly(project: &Project, arguments: &[&str]) {
    let mut command = Command::new("cc");
    command.args(["-Wall", "-Wextra", "-pedantic", "-Werror", "-I", shapecheck::INCLUDE_DIR]);
    succeed(command.args(arguments).current_dir(&project.root));
}

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{text}");
    text
}

#[test]
fn a_c_precondition_is_checked_at_each_call() {
    let report = found(
        c,
        "static int half(int n) {
            SHAPECHECK_REQUIRES(n >= 2); //~ broken-invariant
            return n / 2;
        }
        int main(void) { return half(8) + half(«1¦2»); }",
    );
    assert!(report.findings[0].message.contains("the precondition `n >= 2`"), "{report}");
}

#[test]
fn a_c_postcondition_is_checked_at_every_return() {
    for ends in ["«¦*p = 1;» return; } *p = 1;", "*p = 1; return; } «¦*p = 1;»"] {
        let function = format!(
            "static void set(int *p) {{
                SHAPECHECK_ENSURES(*p == 1); //~ broken-invariant
                if (rand()) {{ {ends}
            }}"
        );
        found(c, &(function + "int main(void) { int n = 0; set(&n); }"));
    }
}

#[test]
fn a_c_postcondition_sees_entry_values_and_the_result() {
    found(
        c,
        "struct pair { int first, second; };
        static struct pair twice(int n) {
            SHAPECHECK_ENSURES_RESULT(struct pair it, it.second == n); //~ broken-invariant
            struct pair pair = {n, n};
            n++;
            «pair.second = n;¦»
            return pair;
        }
        int main(void) { return twice(3).first; }",
    );
}

#[test]
fn a_c_postcondition_binds_only_the_runs_that_reach_it() {
    found(
        c,
        "static int get(int *p) {
            if (!p) return 0;
            SHAPECHECK_ENSURES_RESULT(int result, result == *p); //~ broken-invariant
            return «0¦*p»;
        }
        int main(void) { int n = 1; return get(NULL) + get(&n); }",
    );
}

#[test]
fn c_assertions_and_invariants() {
    found(c, "int main(void) { int n = «2¦1»; SHAPECHECK_CHECK(n == 1); } //~ broken-invariant");
    for (entry, exit) in [("«0¦1»", "2"), ("1", "«0¦2»")] {
        let source = format!(
            "static void set(int *p) {{ SHAPECHECK_INVARIANT(*p); *p = {exit}; }} //~ broken-invariant
            int main(void) {{ int n = {entry}; set(&n); }}"
        );
        found(c, &source);
    }
}

#[test]
fn malformed_c_contracts_are_refused() {
    let refused = |body: &str, words: &[&str]| {
        assert_refused(&c(&format!("int main(int n, char **p) {{ {body} }}")), &[], words);
    };
    refused("SHAPECHECK_CHECK(n++);", &["input.c:3", "side effect"]);
    refused("SHAPECHECK_ENSURES(*p = 0);", &["side effect"]);
    refused("SHAPECHECK_ENSURES_RESULT(long r, r);", &["`main` returns `int`, not `long`"]);
    refused("SHAPECHECK_ENSURES_RESULT(n, n);", &["declaration"]);
    refused("SHAPECHECK_REQUIRES(absent);", &["does not compile", "absent"]);
}

#[test]
fn a_checker_that_writes_is_an_error_in_every_format() {
    let project = c("struct node { struct node *next; int seen; };
        static int is_list(struct node *node) {
            if (!node) return 1;
            node->seen = 1;
            return is_list(node->next);
        }
        int main(void) { struct node node = {0}; SHAPECHECK_CHECK(is_list(&node)); }");
    for format in ["human", "short"] {
        let run = project.run(&["--message-format", format, "--report", "report.json"]);
        assert_eq!(run.status, 2, "{}", run.stderr);
        for words in ["error[shapecheck::invalid-checker]", "`is_list`", "input.c:6:"] {
            assert!(run.stderr.contains(words), "{}", run.stderr);
        }
    }
    assert!(!project.root.join("report.json").exists());
    let run = project.run(&["--message-format", "json"]);
    let lines: Vec<serde_json::Value> =
        run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((run.status, &lines[0]["message"]["spans"][0]["line_start"]), (2, &6.into()));
    assert_eq!(lines[1]["success"], false);
}

#[test]
fn a_checker_that_ends_the_run_proves_nothing() {
    let project = c("static int stops(void) { abort(); }
        int main(void) { SHAPECHECK_CHECK(stops()); return *(int *)NULL; }");
    assert_ne!(project.run(&["-D", "unproved"]).status, 0);
}

#[test]
fn a_side_file_gives_contracts_to_private_functions() {
    for (unit, side) in twins(C_LIST).iter().zip(twins(C_SIDE_FILE)) {
        let project = Project::c(unit).file("side.c", &side);
        let report = project.args(&["--contracts", "input.c=side.c"]).assert_as_marked();
        assert!(report.names().iter().all(|name| !name.contains("contract")), "{report}");
    }
}

#[test]
fn bad_side_files_are_refused() {
    let project = |side: &str| {
        Project::c(&twins(C_LIST)[1]).file("side.c", &format!("#include <shapecheck.h>\n{side}"))
    };
    let refused =
        |side, words| assert_refused(&project(side), &["--contracts=input.c=side.c"], words);
    refused("SHAPECHECK_CONTRACT(revers)(void) {}", &["side.c:2", "`revers`", "`input.c`"]);
    refused("SHAPECHECK_CONTRACT(push)(int n) {}", &["`push` takes `(struct node *)`", "`(int)`"]);
    refused("SHAPECHECK_CONTRACT(push)(void) {}", &["`push` takes"]);
    refused(
        "SHAPECHECK_CONTRACT(main)(void) { SHAPECHECK_ENSURES_RESULT(char *r, r); }",
        &["`main` returns `int`"],
    );
    refused("SHAPECHECK_CONTRACT(main)(void) { for (;;); }", &["only contracts"]);
    refused("SHAPECHECK_CONTRACT(main)(void) { exit(0); }", &["only contracts"]);
    refused("int broken = ;", &["with its side file", "side.c:2"]);
    let refused = |flag, words| assert_refused(&project(""), &["--contracts", flag], words);
    refused("input.c=absent.c", &["side file", "absent.c"]);
    refused("absent.c=side.c", &["absent.c"]);
    refused("side.c=input.c", &["`side.c`, which is not being checked"]);
    refused("side.c", &["list.c=list_contracts.c"]);
}

/// A package whose build script compiles `native.c`.
fn package(metadata: &str) -> Project {
    Project::library(
        "extern \"C\" { fn sign(n: i32) -> i32; }
        pub fn call(n: i32) -> i32 { unsafe { sign(n) } }",
    )
    .file("Cargo.toml", &format!("{MANIFEST}[package.metadata.shapecheck]\n{metadata}"))
    .file("build.rs", BUILD_SCRIPT)
    .file("files.txt", "native.c")
    .file("native.c", "int sign(int n) { return n < 0 ? -1 : n > 0 ? 1 : 0; }")
}

#[test]
fn a_manifest_names_side_files() {
    let side = "#include <shapecheck.h>
        SHAPECHECK_CONTRACT(sign)(int n) {
            SHAPECHECK_ENSURES_RESULT(int it, it >= «0¦-1»); //~ broken-invariant
        }";
    for side in twins(side) {
        let project = package("contracts = { 'native.c' = 'checks/side.c' }");
        project.file("checks/side.c", &side).assert_as_marked();
    }
}

#[test]
fn bad_manifests_are_refused() {
    assert_refused(&package("contract = {}"), &[], &["Cargo.toml", "`contract`", "`contracts`"]);
    assert_refused(&package("contracts = 1"), &[], &["[package.metadata.shapecheck]"]);
    assert_refused(&package("contracts.'native.c' = 'absent.c'"), &[], &["absent.c"]);
}

#[test]
fn a_function_that_only_contracts_call_is_not_left_unproved() {
    let report = c("int is_set(int *p) { return *p; }
        int is_used(int *p) { return *p; }
        int get(int *p) { SHAPECHECK_REQUIRES(is_set(p) && is_used(p)); return is_used(p); }")
    .report(&[]);
    assert_eq!(report.names(), ["is_used", "get"]);
    let report = library(
        "pub unsafe fn is_set(p: *const u8) -> bool { *p != 0 }
        pub unsafe fn get(p: *const u8) -> u8 { shapecheck::requires!(is_set(p)); *p }",
    )
    .report(&[]);
    assert_eq!(report.names(), ["get"]);
}

#[test]
fn rust_preconditions_and_assertions() {
    let report = found(
        library,
        "unsafe fn get(p: *const u8) -> u8 {
            shapecheck::requires!(*p > 1); //~ broken-invariant
            *p
        }
        pub fn call() -> u8 { unsafe { get(&2) ^ get(&«1¦3») } }",
    );
    assert!(report.findings[0].message.contains("the precondition `*p > 1`"), "{report}");
    found(
        library,
        "pub fn f(n: u8) { if n «>=¦>» 4 { shapecheck::check!(n > 4); } } //~ broken-invariant",
    );
}

#[test]
fn a_rust_postcondition_is_checked_at_every_return() {
    found(
        library,
        "pub fn first(flag: Option<bool>, out: &mut u8) -> Option<bool> {
            shapecheck::ensures!(*out == 1); //~ broken-invariant
            «¦*out = 1;»
            let flag = flag?;
            *out = 1;
            assert!(flag);
            Some(flag)
        }",
    );
}

#[test]
fn a_rust_postcondition_sees_entry_values_and_moves_nothing() {
    found(
        library,
        "pub struct Pair(pub u8, pub u8);
        pub fn pass(value: Box<u8>, mut pair: Pair, fails: bool) -> (Box<u8>, u8) {
            shapecheck::ensures!(|(it, _)| **it == *value);
            shapecheck::ensures!(|it| it.1 == pair.0 || it.1 == pair.1); //~ broken-invariant
            assert!(!fails);
            let before = pair.0;
            pair.0 = 7;
            (value, «pair.0¦before»)
        }",
    );
}

#[test]
fn a_condition_that_panics_does_not_hold() {
    let source = "pub fn f(n: Option<u8>) {
        shapecheck::check!(«¦n.is_none() ||» n.unwrap() <= 255); //~ broken-invariant
    }";
    found(library, source);
}

#[test]
fn the_method_that_breaks_an_invariant_answers_for_it() {
    let report = found(library, RUST_STACK);
    assert_eq!(report.function("Stack::<T>::pop").verdict, "faulty");
    assert!(report.names().iter().all(|name| !name.contains("invariant")), "{report}");
}

#[test]
fn an_invariant_holds_after_constructors_panics_and_for_second_values() {
    let methods = [
        "pub fn other() -> Option<Self> { Some(Even(«1¦2»)) }",
        "pub fn with(&mut self, f: impl FnOnce()) { «self.0 = 1; f();¦f();» self.0 = 2; }",
        "pub fn take(&mut self, other: &mut Self) { self.0 = other.0; other.0 = «1¦0»; }",
        "pub fn split(&self) -> (u8, Self) { (0, Even(«1¦2»)) }",
    ];
    for method in methods {
        let source = format!(
            "pub struct Even(u8);
            impl Even {{
                shapecheck::invariant!(|even| even.0 == 0 || even.0 == 2);
                pub fn new() -> Self {{ Even(0) }}
                {method} //~ broken-invariant
            }}"
        );
        found(library, &source);
    }
}

#[test]
fn an_invariant_that_nothing_checks_is_unproved() {
    let source = "struct Hidden(u8); impl Hidden { shapecheck::invariant!(|it| it.0 == 0); }";
    library(source).report(&[]).assert_unproved("Hidden::invariant!", "`check!`");
}

#[test]
fn rust_contracts_cause_no_warning_and_checkers_run_in_tests() {
    let additions = "
        fn only_in_contracts(n: u8) -> bool { n > 0 }
        pub const fn same(n: u8, unused: u8) -> u8 {
            shapecheck::requires!(only_in_contracts(unused));
            shapecheck::ensures!(|result| *result == n);
            shapecheck::check!(only_in_contracts(0));
            n
        }
        #[test]
        fn native() {
            let mut stack = Stack::new();
            (0..3).for_each(|n| stack.push(same(n, 0)));
            assert!(unsafe { is_dll(stack.top, null_mut()) && !is_dll(stack.top, stack.top) });
        }";
    let project = library(&format!("#![deny(warnings)]{}{additions}", twins(RUST_STACK)[1]));
    assert!(!cargo(&project, &["check", "--release"]).contains("warning:"));
    assert!(cargo(&project, &["test", "--lib"]).contains("1 passed"));
}

#[test]
fn c_contracts_cause_no_warning_and_never_run() {
    let project = c("static int stops(int n) { if (n) abort(); return n; }
        static int same(int n, int unused) {
            SHAPECHECK_REQUIRES(stops(unused));
            SHAPECHECK_ENSURES(stops(1));
            SHAPECHECK_INVARIANT(stops(1));
            SHAPECHECK_ENSURES_RESULT(int result, result == n && stops(1));
            SHAPECHECK_CHECK(stops(1));
            return n;
        }
        SHAPECHECK_CONTRACT(same)(int n, int unused) { SHAPECHECK_REQUIRES(n == unused); }
        int main(void) { return same(0, 1); }\n");
    for flags in [["-std=c89", "-O0"], ["-std=c17", "-O2"]] {
        compile_strictly(&project, &[&flags[..], &["input.c", "-o", "program"]].concat());
        succeed(&mut Command::new(project.root.join("program")));
    }
}

/// Each node of a list has a buddy in it. `STRAY` says when it gets one from outside.
const C_BUDDIES: &str = "
struct node { struct node *next, *buddy; };
static int contains(const struct node *list, const struct node *node) {
    for (; list; list = list->next)
        if (list == node) return 1;
    return 0;
}
static int has_buddies(const struct node *list) {
    for (const struct node *node = list; node; node = node->next)
        if (!contains(list, node->buddy)) return 0;
    return 1;
}
int main(void) {
    struct node *list = NULL, *outsider = calloc(1, sizeof *outsider);
    if (!outsider) abort();
    for (unsigned long count = 0; rand(); count++) {
        struct node *node = malloc(sizeof *node), *buddy = node;
        if (!node) abort();
        node->next = list;
        while (buddy->next && rand()) buddy = buddy->next;
        node->buddy = STRAY ? outsider : buddy;
        list = node;
    }
    SHAPECHECK_CHECK(has_buddies(list)); //~ broken-invariant
    while (list) { struct node *next = list->next; free(list); list = next; }
    free(outsider);
}";

#[test]
fn a_checker_may_search_a_structure_at_each_step() {
    let report = found(c, &C_BUDDIES.replace("STRAY", "«count == 3¦0»"));
    let blames_buddy = |finding: &Finding| finding.message.contains("rejects the `buddy`");
    assert!(report.confirmed().any(blames_buddy), "{report}");
}

#[test]
fn a_search_that_only_fails_in_a_huge_structure_is_not_proved() {
    let report = c(&C_BUDDIES.replace("STRAY", "count > 100000000")).report(&[]);
    assert!(report.verdict != "proved" && report.confirmed().count() == 0, "{report}");
}

#[test]
fn a_structure_that_a_checker_walks_only_once_is_no_set_parameter() {
    found(
        c,
        "struct node { struct node *next; };
        static int reaches(struct node *node, struct node *end) {
            return node == end || (node && reaches(node->next, end));
        }
        static int are_apart(struct node *node, struct node *other) {
            return node ? are_apart(node->next, other) : reaches(other, NULL);
        }
        int main(void) {
            struct node last = { NULL }, first = { &last }, other = { «&last¦NULL» };
            SHAPECHECK_CHECK(are_apart(&first, &other)); //~ broken-invariant
        }",
    );
}
