//! A crate with no unsafe code is not read, so each way of hiding such code must be noticed.

use crate::harness::{MANIFEST, Project};

const FAULT: &str =
    "pub fn read() -> u8 { let at = std::ptr::null(); unsafe { *at } } //~ null-deref";

#[test]
fn a_safe_crate_lists_nothing() {
    let source = "/// Not unsafe.\npub fn name() -> &'static str { \"unsafe {}\" }";
    let report = Project::library(source).report(&[]);
    assert!(report.functions.is_empty() && report.findings.is_empty(), "{report}");
}

#[test]
fn unsafe_code_in_another_file_is_found() {
    Project::library("pub mod inner;").file("src/inner.rs", FAULT).assert_as_marked();
    Project::library("include!(\"inner.in\");").file("src/inner.in", FAULT).assert_as_marked();
}

#[test]
fn unsafe_code_that_only_a_release_build_has_is_found() {
    let project = Project::library("#[cfg(not(debug_assertions))]\npub mod release;");
    project.file("src/release.rs", FAULT).assert_as_marked();
}

#[test]
fn unsafe_code_from_the_macro_of_a_dependency_is_found() {
    let definition = "#[macro_export] macro_rules! peek { ($at:expr) => { unsafe { *$at } } }";
    let project = Project::library("pub fn read() -> u8 { macros::peek!(std::ptr::null::<u8>()) }")
        .file("Cargo.toml", &format!("{MANIFEST}[dependencies]\nmacros = {{ path = \"macros\" }}"))
        .file("macros/Cargo.toml", "[package]\nname = \"macros\"\nedition = \"2021\"")
        .file("macros/src/lib.rs", definition);
    let report = project.report(&[]);
    assert!(report.confirmed().any(|finding| finding.code == "null-deref"), "{report}");
}

#[test]
fn what_std_writes_and_a_safe_procedural_macro_list_nothing() {
    let source = "#[derive(Clone, Copy)] pub struct Plain;
        thread_local!(static COUNT: u8 = 1);
        #[global_allocator] static ALLOCATOR: std::alloc::System = std::alloc::System;";
    let report = Project::library(source).report(&[]);
    assert!(report.functions.is_empty(), "{report}");

    let source = "use proc_macro::TokenStream;
        /// Nothing unsafe.
        #[proc_macro] pub fn same(input: TokenStream) -> TokenStream { input }";
    let manifest = format!("{MANIFEST}[lib]\nproc-macro = true");
    let report = Project::library(source).file("Cargo.toml", &manifest).report(&[]);
    assert!(report.functions.is_empty(), "{report}");
}

#[test]
fn an_unsafe_impl_can_be_allowed_after_a_shebang() {
    let source = "#!/usr/bin/env -S run src/*\npub unsafe trait Zeroable {}
        // shapecheck: allow(unproved) zero is a number
        unsafe impl Zeroable for u8 {}";
    let project = Project::library(source);
    project.report(&[]).assert_unproved("unsafe impl Zeroable for u8", "promise");
    assert_eq!(project.run(&["-D", "unproved", "-D", "warnings"]).status, 0);
}
