//! In each family of `tests/cases`, `ok` is proved and the fault of each twin is confirmed.

use std::path::Path;

use crate::harness::Project;

fn assert_family(family: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(family);
    let mut cases: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    cases.sort();
    let assert_case = |case| Project::at(case).assert_as_marked().verdict;
    let mut verdicts: Vec<_> = cases.iter().map(assert_case).collect();
    verdicts.sort();
    assert_eq!(verdicts, ["faulty", "faulty", "proved"]);
}

macro_rules! families {
    ($($language:ident: $($family:ident)*;)*) => {$(
        mod $language {$(
            #[test]
            fn $family() {
                super::assert_family(concat!(stringify!($language), "/", stringify!($family)));
            }
        )*}
    )*};
}

families! {
    c: avl dll_both_ways embedded_list_head expr_union five_queues graph_walk list_reverse
        merge_sort owned_vector ptr_to_ptr_remove queue_tail red_black refcount schorr_waite
        skip_list strings_flex_array tailq;
    ffi: abi_mismatch callback cross_free cstring_temp opaque_list;
    rust: bst bst_parent deque deque_iter intrusive lru panic_read queue raw_vec refcount
        sentinel_ring skip_list stack;
}

/// Imprecise: the second twin needs a list of over 32 nodes, which no run builds, so it is only possible.
#[test]
fn a_list_is_indexed_from_either_end() {
    let case = |name: &str| Project::at(format!("tests/cases/rust/append_split/{name}.rs"));
    case("ok").assert_as_marked();
    case("append_empty").assert_as_marked();
    let twin = case("backward_walk_off_by_one");
    let report = twin.report(&[]);
    assert!(report.findings.iter().any(|finding| twin.is_marked(finding)), "{report}");
}

#[test]
fn the_example_is_proved_and_its_twin_is_not() {
    Project::at("examples/queue").assert_as_marked();
    let run = Project::at("examples/queue-faulty").run(&[]);
    let headline = "error[shapecheck::use-after-free]: write to a freed `Node<T>`\n";
    assert!(run.stderr.starts_with(headline), "{}", run.stderr);
    assert!(run.stderr.contains("safe code can trigger this"), "{}", run.stderr);
    assert_eq!(run.status, 1);
}
