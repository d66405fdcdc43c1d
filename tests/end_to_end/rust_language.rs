//! Rust's features and the models of std, as verdicts. `driver/tests` compares their values.

use crate::harness::Project;

const FAULTS: &str = include_str!("rust/faults.rs");

#[test]
fn each_correct_function_is_proved_and_each_fault_confirmed() {
    let project = Project::library(FAULTS);
    let report = project.report(&[]);
    let declared = FAULTS.lines().filter_map(|line| line.strip_prefix("pub fn "));
    for name in declared.filter_map(|rest| rest.split(['<', '(']).next()) {
        let mut own =
            report.confirmed().filter(|finding| finding.function.as_deref() == Some(name));
        if name.starts_with("ok_") {
            assert_eq!(report.function(name).verdict, "proved", "`{name}`\n{report}");
        } else {
            assert!(own.any(|finding| project.is_marked(finding)), "`{name}`\n{report}");
        }
    }
}

#[test]
fn what_has_no_model_is_unproved_for_a_reason() {
    let report = Project::library(
        r#"
        pub fn list() -> u8 {
            let mut list = std::collections::LinkedList::new();
            list.push_back(std::ptr::null::<u8>());
            unsafe { *list.pop_back().unwrap() }
        }
        pub fn assembly() {
            unsafe { std::arch::asm!("nop") }
        }
        pub fn layout() -> u64 {
            unsafe { std::mem::transmute((1u8, 2u16, 3u8, 4u32)) }
        }
        pub fn unsafe_call(character: u32) -> char {
            unsafe { char::from_u32_unchecked(character) }
        }
        "#,
    )
    .report(&[]);
    report.assert_unproved("list", "LinkedList");
    report.assert_unproved("assembly", "assembly");
    report.assert_unproved("layout", "layouts the compiler may choose");
    report.assert_unproved("unsafe_call", "from_u32_unchecked");
}

#[test]
fn a_safe_function_with_no_model_is_an_assumption_and_confirms_nothing() {
    let report = Project::library(
        r#"
        pub fn harmless() -> u32 {
            let id = std::process::id();
            unsafe { std::ptr::read(&id) }
        }
        pub fn doubtful() {
            if std::process::id() == 0 {
                unsafe { std::hint::unreachable_unchecked() }
            }
        }
        "#,
    )
    .report(&[]);
    let harmless = report.function("harmless");
    assert_eq!(harmless.verdict, "proved", "{report}");
    assert!(harmless.assumptions.iter().any(|text| text.contains("std::process::id")));
    assert_eq!(report.function("doubtful").verdict, "unproved", "{report}");
}

const ALLOCATOR_USER: &str = r#"
    use std::alloc::Layout;
    use std::ptr::NonNull;

    pub struct Full;

    pub unsafe trait Heap {
        fn take(&self, layout: Layout) -> Result<NonNull<[u8]>, Full>;
        unsafe fn give(&self, block: NonNull<u8>, layout: Layout);
    }

    pub fn round_trip(heap: impl Heap) {
        let layout = Layout::new::<u64>();
        if let Ok(block) = heap.take(layout) {
            unsafe { RELEASE }
        }
    }
"#;

#[test]
fn an_allocator_parameter_is_known_by_its_shape() {
    let with = |release| Project::library(&ALLOCATOR_USER.replace("RELEASE }", release));
    with("heap.give(block.cast(), layout) }").assert_as_marked();
    with("std::alloc::dealloc(block.as_ptr().cast(), layout) } //~ mismatched-free")
        .assert_as_marked();
}

#[test]
fn a_panic_that_aborts_runs_no_destructor() {
    let source = "
        pub fn change<T>(mut value: T, change: impl FnOnce(T) -> T) -> T {
            unsafe { std::ptr::write(&raw mut value, change(std::ptr::read(&value))) };
            value
        }";
    let manifest = format!("{}[profile.dev]\npanic = \"abort\"\n", crate::harness::MANIFEST);
    Project::library(source).file("Cargo.toml", &manifest).assert_as_marked();
    Project::library(&format!("{source} //~ double-free")).assert_as_marked();
}

#[test]
fn allocation_succeeds_on_request() {
    let source = "
        pub fn fill() {
            let layout = std::alloc::Layout::new::<u8>();
            unsafe {
                let block = std::alloc::alloc(layout);
                block.write(1);
                std::alloc::dealloc(block, layout);
            }
        }";
    Project::library(source).args(&["--assume-malloc-succeeds"]).assert_as_marked();
}

/// Imprecise: the client keeps only the address of a value whose methods it calls.
#[test]
fn the_methods_of_an_unsized_type_are_not_yet_proved() {
    let source = "#[repr(transparent)] pub struct Bytes([u8]);
        impl Bytes {
            pub fn new(all: &mut [u8]) -> &mut Bytes { unsafe { std::mem::transmute(all) } }
            pub fn clear(&mut self) { unsafe { self.0.as_mut_ptr().write_bytes(0, self.0.len()) } }
        }";
    Project::library(source).report(&[]).assert_unproved("Bytes::clear", "size is not known");
}
