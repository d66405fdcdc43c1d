//! Structures behind a lock, as one thread sees them.

use crate::harness::{Project, twins};

#[test]
fn a_list_behind_a_mutex_is_proved_for_one_thread() {
    let source = "
        use std::sync::{Mutex, PoisonError};
        struct Node(*mut Node);
        pub struct Pool(Mutex<*mut Node>);
        impl Pool {
            pub fn new() -> Self { Pool(Mutex::new(std::ptr::null_mut())) }
            pub fn grow(&self) {
                let mut top = self.0.lock().unwrap();
                *top = Box::into_raw(Box::new(Node(*top)));
            }
            pub fn shrink(&self) -> bool {
                let mut top = self.0.lock().unwrap_or_else(PoisonError::into_inner);
                «¦if top.is_null() { return false }»
                *top = unsafe { Box::from_raw(*top) }.0; //~ null-deref|invalid-value
                true
            }
        }
        impl Drop for Pool { fn drop(&mut self) { while self.shrink() {} } }";
    let [_, proved] = twins(source).map(|twin| Project::library(&twin).assert_as_marked());
    let assumptions = &proved.function("Pool::shrink").assumptions;
    assert!(assumptions.iter().any(|it| it.contains("two threads")), "{assumptions:?}");
}

#[test]
fn a_lock_may_be_poisoned() {
    let source = "
        pub fn after_a_panic() -> u8 {
            let lock = std::sync::Mutex::new(0u8);
            let _ = std::panic::catch_unwind(|| { let _held = lock.lock(); panic!() });
            unsafe { lock.into_inner().unwrap_unchecked() }
        }";
    assert_ne!(Project::library(source).report(&[]).verdict, "proved");
}
