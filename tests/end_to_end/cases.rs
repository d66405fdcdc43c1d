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
    c: dll_both_ways expr_union list_reverse ptr_to_ptr_remove queue_tail schorr_waite skip_list
        owned_vector strings_flex_array
        tailq
        avl five_queues merge_sort red_black
        embedded_list_head graph_walk refcount;
    ffi: cstring_temp
        opaque_list;
    rust: raw_vec
        bst deque panic_read queue sentinel_ring skip_list stack
        append_split bst_parent deque_iter intrusive lru
        refcount;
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
