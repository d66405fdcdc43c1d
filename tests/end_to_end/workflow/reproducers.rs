//! `--emit-tests`: each test fails, by the command that comes with it, until its fault is mended.
//!
//! `SHAPECHECK_REPRODUCE=WORD` also tries each faulty program in `tests/programs/families` whose path has the word.

use std::path::Path;
use std::process::Command;

use crate::harness::{Project, twins};

/// What a sanitizer, Valgrind, std's own checks or the test's allocator say of a fault.
const SIGNS: [&str; 9] = [
    "attempted to leave type",
    "Sanitizer",
    "uninitialised value",
    "unsafe precondition",
    "null pointer dereference",
    "misaligned pointer",
    "unsound: ",
    "runtime error",
    "Assertion",
];

impl Project {
    /// The commands that run the tests, and all that was said.
    fn emit_tests(&self) -> (Vec<String>, String) {
        let text = self.run(&["--emit-tests", "--message-format=short"]).stderr;
        let commands = text.lines().filter_map(|line| line.trim().strip_prefix("Run "));
        (commands.map(str::to_owned).collect(), text)
    }

    #[track_caller]
    fn assert_test(&self, command: &str, should_pass: bool) {
        let mut shell = Command::new("sh");
        shell.args(["-c", command]).current_dir(&self.root).env_remove("CARGO_TARGET_DIR");
        let output = shell.env("RUST_BACKTRACE", "0").output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let shows_fault = SIGNS.iter().any(|sign| text.contains(sign));
        let has_run = !command.contains("cargo test") || text.contains("running 1 test");
        assert!(
            has_run && output.status.success() == should_pass && shows_fault != should_pass,
            "in {}: {command}\n{text}",
            self.root.display()
        );
    }

    #[track_caller]
    fn assert_reproduced(self, file: &str, source: &str, count: usize) {
        let [faulty, mended] = twins(source);
        let project = self.file(file, &faulty);
        let (commands, text) = project.emit_tests();
        assert_eq!(commands.len(), count, "{text}");
        commands.iter().for_each(|command| project.assert_test(command, false));
        let project = project.file(file, &format!("\n{mended}"));
        commands.iter().for_each(|command| project.assert_test(command, true));
    }
}

#[test]
fn c_with_inputs_arguments_and_a_failed_allocation() {
    let source = "#include <stdlib.h>
        int __VERIFIER_nondet_int(void);
        int main(int count) {
            __VERIFIER_nondet_int();
            free(malloc(1));
            if (__VERIFIER_nondet_int() >= 0 || !rand() || count < 2) return 1;
            int *cell = calloc(1, sizeof *cell);
            «¦if (!cell) abort();»
            *cell = 1;
            free(cell);
        }";
    Project::c("").assert_reproduced("input.c", source, 1);
}

#[test]
fn a_leak_in_c() {
    let source = "#include <stdlib.h>\nint main(void) { void *block = malloc(9); «¦free(block);» }";
    Project::c("").assert_reproduced("input.c", source, 1);
}

#[test]
fn a_leak_in_a_program_that_never_ends() {
    let source = "#include <stdlib.h>
        int main(void) { for (void *block = 0;; rand()) { «¦free(block);» block = malloc(9); } }";
    Project::c("").assert_reproduced("input.c", source, 1);
}

#[test]
fn a_run_that_passes_a_contract() {
    let source = "#include <shapecheck.h>
        #include <stdlib.h>
        struct node { struct node *next; };
        static int is_list(const struct node *node) { while (node) node = node->next; return 1; }
        static void drop(struct node *list) { SHAPECHECK_REQUIRES(is_list(list)); free(list); }
        int main(void) { struct node *list = calloc(1, sizeof *list); drop(list); «free(list);¦» }";
    Project::c("").assert_reproduced("input.c", source, 1);
}

#[test]
fn rust_with_a_panicking_drop_an_unlawful_comparison_and_a_failed_allocation() {
    let source = "
        mod inner {
            pub struct Slot<T>(Option<*mut T>);
            impl<T> Slot<T> {
                pub fn new(value: T) -> Self { Slot(Some(Box::into_raw(Box::new(value)))) }
                pub fn clear(&mut self) {
                    if let Some(block) = self.0«¦.take()» { drop(unsafe { Box::from_raw(block) }) }
                    self.0 = None;
                }
            }
            impl<T> Drop for Slot<T> { fn drop(&mut self) { self.clear() } }
        }
        pub use inner::Slot;
        pub fn pick<T: Ord>(key: &T, (text, step): (&str, Option<i8>), mut wanted: impl FnMut(&T) -> bool) -> u8 {
            let table = Box::new([0_u8; 2]);
            let is_odd = step.is_some_and(|it| it < 0) && !text.is_empty() && wanted(key) && key != key;
            unsafe { *table.as_ptr().add(if is_odd { «2¦1» } else { 0 }) }
        }
        pub fn boxed() -> Box<u8> {
            let layout = std::alloc::Layout::new::<u8>();
            unsafe {
                let block = std::alloc::alloc(layout);
                «¦if block.is_null() { std::alloc::handle_alloc_error(layout) }»
                *block = 1;
                Box::from_raw(block)
            }
        }";
    Project::library("").assert_reproduced("src/lib.rs", source, 3);
}

#[test]
fn a_dangling_reference_that_is_returned_is_read() {
    let source = "pub struct Last(Option<Box<u8>>, *const u8);
        impl Last {
            pub fn new() -> Self { let it = Box::new(0); let at = &raw const *it; Last(Some(it), at) }
            pub fn clear(&mut self) { self.0 = None; «¦self.1 = std::ptr::null();» }
            pub fn get(&self) -> Option<&u8> { unsafe { self.1.as_ref() } }
        }";
    Project::library("").assert_reproduced("src/lib.rs", source, 1);
}

#[test]
fn a_comparison_between_callbacks_takes_none_of_their_answers() {
    let source = "pub fn pick<T: Eq>(key: &T, mut next: impl FnMut() -> bool) -> u8 {
            let index = next() as usize + (key == key) as usize + next() as usize;
            let items = Box::new([0; «3¦4»]);
            unsafe { *items.as_ptr().add(index) }
        }";
    Project::library("").assert_reproduced("src/lib.rs", source, 1);
}

#[test]
fn a_trait_of_the_crate_a_constant_and_a_check_that_only_debug_builds_make() {
    let source = "pub trait Pick { type Extra; fn index(&self, hint: &mut u8) -> Option<usize>; }
        pub fn get<const ON: bool, const MARK: char>(it: impl Pick) -> u8 {
            let (table, mut hint) = (Box::new([MARK as u8]), 0);
            let index = it.index(&mut hint).unwrap_or(0).min(1) * usize::from(hint != 0);
            debug_assert!(index == 0);
            unsafe { *table.as_ptr().add(«index¦0») }
        }";
    Project::library("").assert_reproduced("src/lib.rs", source, 1);
}

#[test]
fn code_that_is_called_back_and_references_that_overlap() {
    let source = "pub struct Slot(std::cell::Cell<*mut u8>);
        impl Slot {
            pub fn new() -> Slot { Slot(Box::into_raw(Box::new(0)).into()) }
            pub fn renew(&self) {
                unsafe { drop(Box::from_raw(self.0.replace(Box::into_raw(Box::new(0))))) }
            }
            pub fn after(&self, first: impl FnOnce()) -> u8 {
                let block = self.0.get();
                first();
                unsafe { *«block¦self.0.get()» }
            }
        }
        impl Drop for Slot { fn drop(&mut self) { unsafe { drop(Box::from_raw(self.0.get())) } } }
        pub fn both(pair: &mut [u8; 2]) -> (&mut u8, &mut u8) {
            let start = pair.as_mut_ptr();
            unsafe { (&mut *start, &mut *start.add(«0¦1»)) }
        }";
    Project::library("").assert_reproduced("src/lib.rs", source, 2);
}

#[test]
fn a_run_that_is_no_test_is_named_with_the_reason() {
    let source = "#include <stdio.h>
        int main(void) { int one[1] = {0}; return one[remove(\"a\") != 0]; }";
    let (commands, text) = Project::c(source).emit_tests();
    let expected =
        "No test for the `out-of-bounds` at input.c:2: its run depends on what `remove` does";
    assert!(commands.is_empty() && text.contains(expected), "{text}");
}

#[test]
fn an_edited_test_is_not_overwritten() {
    let path = "shapecheck-tests/shapecheck_use_after_free_in_main.c";
    let project = Project::c(super::USE_AFTER_FREE).file(path, "mine");
    let [first, second] = [(); 2].map(|()| project.emit_tests().0);
    assert!(first == second && first[0].contains("in_main_2.c"), "{first:?}");
    assert_eq!(project.read(path), "mine");
}

#[test]
fn the_faulty_cases() {
    let Ok(word) = std::env::var("SHAPECHECK_REPRODUCE") else { return };
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs/families/*/*/*");
    let paths = glob::glob(cases.to_str().unwrap()).unwrap().map(Result::unwrap);
    let is_wanted = |path: &std::path::PathBuf| {
        path.file_stem().unwrap() != "ok"
            && path.extension().is_none_or(|it| it != "snap")
            && path.to_string_lossy().contains(&word)
    };
    let reproduces = |path: &std::path::PathBuf| {
        let project = Project::at(path);
        let (commands, text) = project.emit_tests();
        assert!(!commands.is_empty() && !text.contains("No test"), "{text}");
        commands.iter().for_each(|command| project.assert_test(command, false));
    };
    let failed: Vec<_> = paths
        .filter(is_wanted)
        .filter(|it| std::panic::catch_unwind(|| reproduces(it)).is_err())
        .collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

#[cfg(unix)]
#[test]
fn no_name_that_is_taken_is_used_and_no_name_becomes_code() {
    let name = "a\n#error b.c";
    let project = Project::empty().file(name, super::USE_AFTER_FREE).args(&["c", name]);
    let stem = "shapecheck-tests/shapecheck_use_after_free_in_main";
    let project = project.file(format!("{stem}.c"), "mine");
    let link = project.root.join(format!("{stem}_2.c"));
    std::os::unix::fs::symlink("nothing", &link).unwrap();
    project.emit_tests();
    assert!(project.read(&format!("{stem}.c")) == "mine" && link.is_symlink());
    let test = project.read(&format!("{stem}_3.c"));
    assert!(test.contains(r"a\u{a}#error") && !test.contains("\n#error"), "{test}");
}

const LIBRARY: &str = "#include <stdlib.h>
    struct node { struct node *next; int value; };
    void insert_second(double weight, struct node *list, int value) {
        struct node *node = malloc(sizeof *node);
        «¦if (!node) return;»
        node->next = list->next->next;
        node->value = value;
        list->next->next = node;
    }";

#[test]
fn an_export_of_a_c_library() {
    Project::c("").assert_reproduced("input.c", LIBRARY, 1);
}

#[test]
fn an_export_of_the_c_that_a_crate_builds() {
    let manifest = "[package]\nname = 'list-sys'\nedition = '2021'\n[workspace]\n\
        [build-dependencies]\ncc = '1'\n";
    let script = "fn main() {
        println!(\"cargo::rerun-if-changed=list.c\");
        cc::Build::new().file(\"list.c\").warnings(false).compile(\"list\");
    }";
    let project = Project::library("").file("Cargo.toml", manifest).file("build.rs", script);
    project.assert_reproduced("list.c", LIBRARY, 1);
}

#[test]
fn a_destructor_calls_back_while_a_closure_overwrites_its_argument() {
    let source = "use std::cell::{Cell, UnsafeCell};
        pub struct Slot<T>(UnsafeCell<T>, Cell<bool>);
        impl<T> Slot<T> {
            pub fn new(value: T) -> Self { Slot(UnsafeCell::new(value), Cell::new(false)) }
            pub fn edit(&self, edit: impl FnOnce(&mut T)) {
                «¦assert!(!self.1.replace(true));»
                edit(unsafe { &mut *self.0.get() });
                self.1.set(false)
            }
        }";
    Project::library("").assert_reproduced("src/lib.rs", source, 1);
}

#[test]
fn a_value_that_std_fills_with_ones() {
    let source =
        "pub fn seed() -> u64 { unsafe { std::mem::«uninitialized¦zeroed»::<u64>() ^ 1 } }";
    let [faulty, mended] = twins(source);
    let project = Project::library(&faulty);
    // It needs no Valgrind, which the tests do not ask for.
    let command = project.emit_tests().0[0].replace("_RUNNER=", "_UNUSED=");
    project.assert_test(&command, false);
    project.file("src/lib.rs", &mended).assert_test(&command, true);
}

#[test]
fn the_c_library_fails_or_gives_a_structure() {
    let source = "use std::ffi::{c_char, c_int, c_uint};
        #[repr(C)]
        pub struct Interface { next: *mut Interface, name: *mut c_char, flags: c_uint, address: *mut u16 }
        unsafe extern \"C\" {
            fn getifaddrs(list: *mut *mut Interface) -> c_int;
            fn freeifaddrs(list: *mut Interface);
            fn dup(descriptor: c_int) -> c_int;
        }
        pub fn family() -> u16 {
            let mut list = std::ptr::null_mut();
            unsafe {
                if getifaddrs(&mut list) != 0 || list.is_null() { return 0 }
                let family = if «false¦(*list).address.is_null()» { 0 } else { *(*list).address };
                freeifaddrs(list);
                family
            }
        }
        pub fn slot() -> u8 {
            let (table, copy) = (Box::new([0_u8; 8]), unsafe { dup(0) });
            if copy < 8 «¦&& copy >= 0» { unsafe { *table.as_ptr().offset(copy as isize) } } else { 0 }
        }";
    Project::library("").assert_reproduced("src/lib.rs", source, 2);
}

#[test]
fn a_slice_of_items_with_no_size_keeps_its_length() {
    let source = "pub fn pick<T>(items: &[T]) -> u8 {
        let index = usize::from(size_of::<T>() == 0 && items.len() > 1);
        unsafe { *Box::new([0_u8; «1¦2»]).get_unchecked(index) }
    }";
    Project::library("").assert_reproduced("src/lib.rs", source, 1);
}
