//! Each program of `tests/papers` listed here is proved, and the fault of its twin is confirmed.

use std::path::Path;

use crate::contracts::library;
use crate::harness::{Project, twins};

fn read(path: &Path) -> String {
    let papers = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/papers");
    std::fs::read_to_string(papers.join(path)).unwrap()
}

const HEADERS: [&str; 13] = [
    "common.h",
    "graphs/graph.h",
    "laviron/expr.h",
    "lee/marked_tree.h",
    "li/avl.h",
    "li/bstree.h",
    "li/gbstree.h",
    "li/gdll.h",
    "li/rbtree.h",
    "li/sll.h",
    "li/splay.h",
    "manevich/list.h",
    "manevich/serial.h",
];

fn c(source: &str) -> Project {
    let add = |project: Project, path: &Path| project.file(path.file_name().unwrap(), &read(path));
    HEADERS.map(Path::new).into_iter().fold(Project::c(source), add)
}

fn rust(source: &str) -> Project {
    let project = library(source).file("src/expr.rs", &read(Path::new("laviron/expr.rs")));
    let project = project.file("src/graph.rs", &read(Path::new("graphs/graph.rs")));
    let manifest = std::fs::read_to_string(project.root.join("Cargo.toml")).unwrap();
    project.file("Cargo.toml", &(manifest + "[features]\nstated = []\n"))
}

fn assert_program(path: &str, project: fn(&str) -> Project, arguments: &[&str]) {
    let verdict = |source: String| project(&source).assert_as_marked_with(arguments).verdict;
    assert_eq!(twins(&read(Path::new(path))).map(verdict), ["faulty", "proved"]);
}

/// `module = project, folder, extension, arguments: programs;`
macro_rules! programs {
    ($($module:ident = $project:ident, $folder:literal, $extension:literal, $arguments:tt:
        $($name:ident)*;)*) => {$(
        mod $module {$(
            #[test]
            fn $name() {
                let path = concat!($folder, "/", stringify!($name), $extension);
                super::assert_program(path, super::$project, &$arguments);
            }
        )*}
    )*};
}

programs! {
    chang_c = c, "chang", ".c", []: reverse remove insertion_sort tree_find skip_list scull;
    chang_rust = rust, "chang", ".rs", []: reverse remove insertion_sort tree_find skip_list;
    laviron_c = c, "laviron", ".c", []: traversal eval remsub distribute move_neg_up;
    laviron_rust = rust, "laviron", ".rs", []: eval remsub distribute;
    lee_c = c, "lee", ".c", []: listrev dbinary dll binomial_heap schorr_waite schorr_waite_free;
    lee_c_stated = c, "lee", ".c", ["--", "-DSTATED"]:
        listrev dbinary dll binomial_heap schorr_waite schorr_waite_free;
    lee_rust = rust, "lee", ".rs", []: dbinary binomial_heap schorr_waite;
    lee_rust_stated = rust, "lee", ".rs", ["--features", "stated"]:
        dbinary binomial_heap schorr_waite;
    li_lists = c, "li", ".c", []:
        sll_delmin sll_delmin_recursive sll_delminmax sll_delminmax_recursive
        psll_reverse psll_isort psll_bsort
        gdll_findmin gdll_index gdll_findmax gdll_find gdll_delete;
    li_trees = c, "li", ".c", []:
        bstree_find bstree_find_recursive bsplay_find bsplay_insert brbtree_find
        javl_find javl_free javl_insert
        gbstree_find gbstree_insert gbstree_delete bsplay_delete brbtree_insert brbtree_delete;
    li_avl = c, "li", ".c", ["--", "-DAVL", "-DINSERTIONS=32"]: sequence;
    li_red_black = c, "li", ".c", ["--", "-DRED_BLACK", "-DINSERTIONS=32"]: sequence;
    manevich = c, "manevich", ".c", []:
        create delete delete_all get_last get_last_cyclic insert merge remove_seg
        reverse reverse_cyclic reverse_pan rotate search_nulldref swap
        enqueue_events queue_2_stacks join_5 split_5 diag_1394 serial_4_lists serial_5_lists;
    manevich_5_queues = c, "manevich", ".c", ["--", "-DQUEUES=5"]: enqueue_events;
    manevich_50_queues = c, "manevich", ".c", ["--", "-DQUEUES=50"]: enqueue_events;
    graphs_c = c, "graphs", ".c", []:
        node_add edge_add edge_delete node_traversal edge_iteration path_deterministic path_random;
    graphs_c_bdd = c, "graphs", ".c", ["--set-domain", "bdd"]:
        node_add edge_add edge_delete node_traversal edge_iteration path_deterministic path_random;
    graphs_rust = rust, "graphs", ".rs", []:
        node_add edge_add edge_delete node_traversal edge_iteration path_deterministic path_random;
    kernel_c = c, "kernel", ".c", []: embedded_list;
    kernel_rust = rust, "kernel", ".rs", []: embedded_list;
}
