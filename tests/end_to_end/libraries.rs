//! Libraries with no `main`, whose exports are checked from contracts or inferred preconditions.

use crate::harness::{Project, Report, twins};

fn source(name: &str) -> String {
    let path = format!("{}/tests/libraries/{name}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap()
}

/// Every marked fault of the faulty twin is confirmed, and no other. Gives the proof of the mended one.
#[track_caller]
fn check_twins(source: &str, project: impl Fn(&str) -> Project) -> Report {
    let [faulty, mended] = twins(source);
    let marked = project(&faulty);
    let report = marked.report(&[]);
    let mut found: Vec<_> = report.confirmed().map(|finding| finding.location.line).collect();
    found.dedup();
    let lines = (1..).zip(faulty.lines()).filter(|line| line.1.contains("//~"));
    assert_eq!(found, lines.map(|line| line.0).collect::<Vec<u32>>(), "{report}");
    assert!(report.confirmed().all(|finding| marked.is_marked(finding)), "{report}");
    project(&mended).assert_as_marked()
}

#[track_caller]
fn assert_assumes(report: &Report, function: &str, words: &str) {
    let assumptions = &report.function(function).assumptions;
    assert!(assumptions.iter().any(|it| it.contains(words)), "{function}: {assumptions:?}");
}

#[test]
fn exports_are_proved_from_inferred_preconditions_which_are_listed() {
    let report = check_twins(&source("inferred.c"), Project::c);
    assert!(report.function("list_new").assumptions.is_empty());
    assert_eq!(
        report.function("node_new").assumptions,
        ["when `list_push` is called, `list` points to a valid `struct list` (inferred)"]
    );
    for (function, words) in [
        ("list_free", "`list` is null or points to a valid `struct list`, which it may free"),
        ("list_remove", "`list->head` is null or points to a null-terminated list"),
        ("find", "`matches` points to a function"),
        ("twin_remove", "linked by `next`, and back by `prev`"),
        ("tree_has", "a tree of valid `struct tree` linked by `left` and `right`"),
        ("total_cost", "a ring"),
        ("sum", "`values` points to `count` elements"),
        ("vector_push", "`vector->length` is between 0 and `vector->capacity`"),
        ("copy_string", "`text` points to a NUL-terminated string"),
        ("drop_spares", "`spare` is null or points to a null-terminated list"),
    ] {
        assert_assumes(&report, function, words);
    }
}

#[test]
fn a_fault_that_depends_on_the_guessed_caller_is_not_reported() {
    let report = Project::c(&source("dependent.c")).report(&[]);
    assert!(report.findings.is_empty(), "{report}");
    let proved = report.functions.iter().filter(|function| function.verdict != "unproved");
    assert_eq!(proved.map(|function| &function.name).collect::<Vec<_>>(), ["release"], "{report}");
    report.assert_unproved("positive", "given the inferred precondition of `positive`");
}

#[test]
fn exports_are_checked_in_every_state_of_their_preconditions() {
    let report = check_twins(&source("stated.c"), Project::c);
    assert_assumes(&report, "move_after", "is called as its preconditions say");
    assert_assumes(&report, "enqueue", "`node` points to a valid `struct node`;");
}

#[test]
fn a_precondition_whose_states_cannot_be_listed_proves_nothing() {
    let source = "#include <shapecheck.h>
        struct node { struct node *next, *to; };
        static int is_list(struct node *n) { return !n || is_list(n->next); }
        static int has(struct node *n, struct node *x) { return n && (n == x || has(n->next, x)); }
        static int is_graph(struct node *n, struct node *all) {
            return !n || (has(all, n->to) && is_graph(n->next, all));
        }
        int never(int *p) { SHAPECHECK_REQUIRES(p && !p); return *p; }
        int crossed(int n) { SHAPECHECK_REQUIRES(n > 1 && n < 0); return *(int *)0; }
        int too_late(struct node *list, struct node *x) {
            SHAPECHECK_REQUIRES(x && is_list(x) && is_list(list) && has(list, x));
            return *(int *)0;
        }
        int graph(struct node *all) { SHAPECHECK_REQUIRES(is_graph(all, all)); return *(int *)0; }
        int only_checked(int n) { SHAPECHECK_CHECK(n > 0); return n; }";
    let report = Project::c(source).report(&[]);
    report.assert_unproved("never", "no state");
    report.assert_unproved("crossed", "no state");
    report.assert_unproved("too_late", "no state");
    report.assert_unproved("graph", "set parameter");
    report.assert_unproved("only_checked", "broken-invariant");
}

#[test]
fn a_side_file_names_the_allocator_behind_a_hook() {
    let library = "struct hooks { void *(*allocate)(void *, unsigned); void *data; };
        struct pool { struct hooks *hooks; };
        struct pool *pool_new(struct hooks *hooks) {
            struct pool *pool = hooks->allocate(hooks->data, sizeof *pool);
            «¦if (pool)» pool->hooks = hooks; //~ null-deref
            return pool;
        }";
    let side = "#include <shapecheck.h>\n#include <stdlib.h>
        static void *allocate(void *data, unsigned size) { return malloc(size); }
        SHAPECHECK_CONTRACT(pool_new)(struct hooks *hooks) {
            SHAPECHECK_REQUIRES(hooks->allocate == allocate);
        }";
    check_twins(library, |text| {
        Project::c(text).file("side.c", side).args(&["--contracts", "input.c=side.c"])
    });
    // Nothing says that an unknown hook can fail.
    let report = Project::c(&twins(library)[0].replace("//~", "//")).assert_as_marked();
    assert_assumes(&report, "pool_new", "`hooks->allocate(..)` points to a valid `struct pool`");
}

#[test]
fn a_function_whose_address_is_handed_out_is_checked_for_any_caller() {
    let source = "#include <stdlib.h>
        struct table { int *(*make)(void); };
        static int *make(void) {
            int *cell = malloc(sizeof *cell);
            «¦if (cell)» *cell = 0; //~ null-deref
            return cell;
        }
        static int *(*allocate)(void) = make;
        void set_allocator(int *(*own)(void)) { allocate = own; }
        void fill_in(struct table *table) { table->make = allocate; }";
    let report = check_twins(source, Project::c);
    assert_assumes(&report, "fill_in", "`allocate` holds the addresses that it starts with");
}

#[test]
fn what_is_not_modelled_costs_only_the_roots_that_reach_it() {
    let report = Project::c(&source("unmodelled.c")).report(&[]);
    for (functions, words) in [
        (["assembly", "with_assembly"], "assembly"),
        (["jumps", "with_jumps"], "setjmp"),
        (["threads", "with_threads"], "pthread_create"),
    ] {
        functions.into_iter().for_each(|function| report.assert_unproved(function, words));
    }
    for function in ["plain", "apart"] {
        assert_eq!(report.function(function).verdict, "proved", "{report}");
    }
}

#[test]
fn programs_over_the_list_macros_of_uthash_are_proved() {
    for name in ["utlist_ll.c", "utlist_dl.c", "utlist_cdl.c"] {
        let [faulty, mended] = twins(&source(name));
        Project::c(&faulty).assert_as_marked();
        Project::c(&mended).assert_as_marked();
    }
}

#[test]
fn an_exported_unsafe_fn_is_checked_like_an_exported_c_function() {
    let source = "pub struct Node { next: *mut Node, key: u32 }
        pub unsafe fn free_all(mut node: *mut Node) {
            while !node.is_null() {
                «drop(Box::from_raw(node)); node = (*node).next;¦node = Box::from_raw(node).next;» //~ use-after-free
            }
        }
        pub unsafe fn key(node: *const Node) -> u32 { (*node).key }";
    let report = check_twins(source, Project::library);
    assert_assumes(&report, "free_all", "a null-terminated list of valid `Node` linked by `next`");
    assert_assumes(&report, "key", "`node` points to a valid `Node`");
}
