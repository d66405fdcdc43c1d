//! Correct programs that are not proved. Each test holds today's answer, and stands for a kind of
//! published code that `docs/benchmarks.md` counts as missed.

use crate::harness::{MANIFEST, Project};

#[test]
fn a_list_over_an_unsafe_trait_with_no_impl_in_sight_is_unproved() {
    let source = "
        use std::ptr::null_mut;
        pub unsafe trait Linked { unsafe fn link(node: *mut Self) -> *mut *mut Self; }
        pub struct Stack<T: Linked>(*mut T);
        impl<T: Linked> Stack<T> {
            pub fn new() -> Self { Stack(null_mut()) }
            pub fn push(&mut self, node: Box<T>) {
                let node = Box::into_raw(node);
                unsafe { *T::link(node) = std::mem::replace(&mut self.0, node) }
            }
        }";
    Project::library(source).report(&[]).assert_unproved("Stack::<T>::push", "Linked");
}

#[test]
fn a_dependency_that_spells_numbers_as_types_is_not_read() {
    let number = |index| format!("pub type N{index} = {}(){};", "Next<".repeat(64), ">".repeat(64));
    let numbers =
        "pub struct Next<T>(pub T);".to_owned() + &(0..10).map(number).collect::<String>();
    let source =
        "pub fn first() -> u8 { let it = numbers::Next(1); unsafe { *(&raw const it.0) } }";
    let project = Project::library(source)
        .file(
            "Cargo.toml",
            &format!("{MANIFEST}[dependencies]\nnumbers = {{ path = \"numbers\" }}"),
        )
        .file("numbers/Cargo.toml", "[package]\nname = \"numbers\"\nedition = \"2021\"")
        .file("numbers/src/lib.rs", &numbers);
    project.report(&[]).assert_unproved("first", "its types nest too deeply");
}
