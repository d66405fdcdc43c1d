//! Each program of `tests/papers` is proved, and the fault of its twin is confirmed.

use std::path::Path;

use crate::contracts::library;
use crate::harness::{Project, twins};

fn read(path: &Path) -> String {
    let papers = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/papers");
    std::fs::read_to_string(papers.join(path)).unwrap()
}

fn c(source: &str) -> Project {
    let headers = ["common.h", "laviron/expr.h", "lee/marked_tree.h"].map(Path::new);
    let add = |project: Project, path: &Path| project.file(path.file_name().unwrap(), &read(path));
    headers.into_iter().fold(Project::c(source), add)
}

fn rust(source: &str) -> Project {
    let project = library(source).file("src/expr.rs", &read(Path::new("laviron/expr.rs")));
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
    kernel_c = c, "kernel", ".c", []: embedded_list;
    kernel_rust = rust, "kernel", ".rs", []: embedded_list;
}
