//! Safe methods that only call other methods, and take their verdicts from those.

use crate::harness::{Project, twins};

/// `Pile` has no unsafe code of its own.
const PILE: &str = "
    struct Node<T> { value: T, next: *mut Node<T> }
    pub struct Stack<T>(*mut Node<T>);
    impl<T> Stack<T> {
        pub fn new() -> Self { Stack(std::ptr::null_mut()) }
        pub fn push(&mut self, value: T) { self.0 = Box::into_raw(Box::new(Node { value, next: self.0 })) }
        pub fn pop(&mut self) -> Option<T> {
            if self.0.is_null() { return None; }
            let node = unsafe { Box::from_raw(self.0) }; //~ use-after-free|double-free
            «¦self.0 = node.next;»
            Some(node.value) //~ use-after-free|double-free
        }
        pub fn clear(&mut self) { while self.pop().is_some() {} }
    }
    impl<T> Drop for Stack<T> { fn drop(&mut self) { self.clear() } }

    pub struct Pile<T>(Stack<T>);
    impl<T> Pile<T> {
        pub fn new() -> Self { Pile(Stack::new()) }
        pub fn replace(&mut self, value: T) -> Option<T> { let old = self.0.pop(); self.0.push(value); old }
    }
";

fn mended(more: &str) -> Project {
    let [_, mended] = twins(PILE);
    Project::library(&(mended + more))
}

#[test]
fn a_forwarder_is_proved_only_if_its_callees_are() {
    let report = mended("").assert_as_marked();
    assert_eq!(report.function("Pile::<T>::replace").verdict, "proved");
    let report = Project::library(&twins(PILE)[0]).assert_as_marked();
    assert_eq!(report.function("Pile::<T>::replace").verdict, "unproved", "{report}");
}

#[test]
fn a_forwarder_to_what_is_not_modelled_is_unproved() {
    let more = "impl<T> Stack<T> {
            pub fn spin(&mut self) { self.pop(); unsafe { std::arch::asm!(\"\") } }
            pub fn spin_twice(&mut self) { self.spin(); self.spin() }
        }";
    mended(more).report(&[]).assert_unproved("Stack::<T>::spin_twice", "`Stack::<T>::spin`");
}

#[test]
fn safe_code_that_writes_a_field_is_no_forwarder() {
    let more = "impl<T> Pile<T> {
            pub fn lose(&mut self) { self.0.0 = std::ptr::null_mut() }
        }";
    let report = mended(more).report(&[]);
    assert!(report.confirmed().any(|finding| finding.code == "memory-leak"), "{report}");
    assert_ne!(report.function("Pile::<T>::lose").verdict, "proved");
}

#[test]
fn a_wrapper_that_unsafe_code_relies_on_keeps_its_own_proof() {
    let source = "
        pub struct Filled<T>(Stack<T>);
        impl<T> Filled<T> {
            pub fn new(value: T) -> Self { let mut it = Stack::new(); it.push(value); Filled(it) }
            pub fn reset(&mut self, value: T) { let old = self.0.pop(); «¦self.0.push(value);» drop(old) }
            pub fn top(&self) -> &T { unsafe { &(*self.0.0).value } } //~ null-deref
        }";
    for twin in twins(source) {
        mended(&twin).assert_as_marked();
    }
}
