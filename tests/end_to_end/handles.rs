//! Types whose values share memory, as those of `Rc` do.

use crate::harness::{Project, Report, twins};

/// A count of type `COUNT`, and no weak handles. `CLONE` and `DROP` change it.
const COUNTED: &str = "
    use std::cell::Cell;
    struct Inner<T> { count: Cell<COUNT>, value: T }
    pub struct Counted<T> { inner: *mut Inner<T> }
    impl<T> Counted<T> {
        pub fn new(value: T) -> Self {
            Counted { inner: Box::into_raw(Box::new(Inner { count: Cell::new(1), value })) }
        }
        fn count(&self) -> &Cell<COUNT> { unsafe { &(*self.inner).count } } MARK
        pub fn get(&self) -> &T { unsafe { &(*self.inner).value } }
    }
    impl<T> Clone for Counted<T> {
        fn clone(&self) -> Self {
            let count = self.count();
            CLONE;
            Counted { inner: self.inner }
        }
    }
    impl<T> Drop for Counted<T> {
        fn drop(&mut self) {
            let count = self.count();
            DROP;
            if count.get() == 0 { drop(unsafe { Box::from_raw(self.inner) }); }
        }
    }
";
const INCREMENT: &str = "count.set(count.get().checked_add(1).unwrap())";
const DECREMENT: &str = "count.set(count.get() - 1)";

/// `IN COUNT` says that the fault shows when the count is next used.
fn counted_with(count: &str, clone: &str, drop: &str, extra: &str) -> String {
    let source =
        COUNTED.replace("COUNT", count).replace("CLONE", clone).replace("DROP", drop) + extra;
    let marker = if source.contains("IN COUNT") { "//~ use-after-free" } else { "" };
    source.replace("MARK", marker)
}

fn counted(methods: &str) -> String {
    counted_with("usize", INCREMENT, DECREMENT, &format!("impl<T> Counted<T> {{ {methods}\n }}"))
}

#[track_caller]
fn check(source: &str) -> Report {
    Project::library(source).assert_as_marked()
}

#[track_caller]
fn check_methods(methods: &str) {
    twins(methods).iter().for_each(|methods| drop(check(&counted(methods))));
}

fn shared(methods: &str) -> String {
    let source = include_str!("../programs/families/rust/refcount/ok.rs");
    format!("{source} impl<T> Shared<T> {{ {methods}\n }}")
}

#[test]
fn a_count_follows_the_number_of_handles() {
    let report = check(&counted(""));
    let assumptions = &report.function("Counted::<T>::get").assumptions;
    assert!(assumptions.iter().any(|text| text.contains("use no handle")), "{assumptions:?}");
    check(&counted_with("usize", "/* IN COUNT */", DECREMENT, ""));
    let twice = "count.set(count.get().saturating_sub(2)) /* IN COUNT */";
    check(&counted_with("usize", INCREMENT, twice, ""));
}

#[test]
fn a_handle_that_is_counted_twice_leaks() {
    let source = counted_with("usize", &[INCREMENT; 2].join(";"), DECREMENT, "");
    let report = Project::library(&source).report(&[]);
    assert!(report.confirmed().any(|finding| finding.code == "memory-leak"), "{report}");
}

#[test]
fn a_small_count_must_not_overflow() {
    let unchecked = "count.set(count.get().wrapping_add(1))";
    check(&counted_with("u8", INCREMENT, DECREMENT, ""));
    check(&counted_with("u8", unchecked, DECREMENT, "// IN COUNT"));
    check(&counted_with("u32", INCREMENT, DECREMENT, ""));
    let report = Project::library(&counted_with("u32", unchecked, DECREMENT, "")).report(&[]);
    assert_eq!(report.verdict, "unproved", "{report}");
}

#[test]
fn a_mutable_reference_needs_the_only_handle() {
    check_methods(
        "pub fn get_mut(&mut self) -> Option<&mut T> { //~ use-after-free
            (self.count().get() <= «2¦1»).then(|| unsafe { &mut (*self.inner).value })
        }
        pub fn peek(&self) -> &T { self.get() } //~ use-after-free",
    );
}

#[test]
fn a_weak_handle_is_upgraded_while_a_mutable_reference_is_kept() {
    let methods = "pub fn get_mut(&mut self) -> Option<&mut T> {
            let inner = self.ptr.as_ptr();
            let is_unique = unsafe { (*inner).strong.get() == 1 «¦&& (*inner).weak.get() == 1» };
            is_unique.then(|| unsafe { &mut *(*inner).value })
        }
        pub fn peek(&self) -> &T { self } //~ use-after-free";
    twins(methods).iter().for_each(|methods| drop(check(&shared(methods))));
}

#[test]
fn copy_on_write_starts_another_family() {
    check_methods(
        "pub fn make_mut(&mut self) -> &mut T where T: Clone {
            if self.count().get() > 1 {
                «let count = self.count(); count.set(count.get() - 1); /* IN COUNT */¦»
                *self = Counted::new(self.get().clone());
            }
            unsafe { &mut (*self.inner).value }
        }",
    );
}

#[test]
fn a_reference_must_not_point_into_the_family_that_was_left() {
    check_methods(
        "pub fn detach(&mut self) -> &T where T: Clone { //~ use-after-free
            let old = self.inner;
            if self.count().get() > 1 { *self = Counted::new(self.get().clone()); }
            unsafe { &(*«old¦self.inner»).value }
        }",
    );
}

#[test]
fn a_handle_may_be_given_up_for_a_raw_pointer() {
    check(&counted(
        "pub fn into_raw(self) -> *const T { std::mem::ManuallyDrop::new(self).get() }",
    ));
}

#[test]
fn a_second_handle_is_of_the_same_family_or_of_another() {
    check_methods(
        "pub fn ptr_eq(&self, other: &Self) -> bool { self.inner == other.inner }
        pub fn assign(&mut self, other: &Self) {
            if !self.ptr_eq(other) { *self = «Counted { inner: other.inner } /* IN COUNT */¦other.clone()»; }
        }",
    );
    check_methods(
        "pub fn absorb(&self, other: Self) {
            if self.inner == other.inner {
                self.count().set(self.count().get() - 1);
                «/* IN COUNT */¦std::mem::forget(other);»
            }
        }",
    );
}

#[test]
fn a_reference_must_not_outlive_its_handle() {
    check_methods(
        "pub fn peek<'a>(&«¦'a »self) -> &'a T { //~ use-after-free
            unsafe { &(*self.inner).value }
        }",
    );
}

#[test]
fn other_code_is_given_a_handle_that_may_not_be_the_only_one() {
    let source = "pub struct Unique<T>(Counted<T>);
        impl<T> Unique<T> {
            pub fn new(counted: Counted<T>) -> Self {
                «¦assert!(counted.count().get() == 1);»
                unsafe { std::hint::assert_unchecked(counted.count().get() == 1) }; //~ invalid-value
                Unique(counted)
            }
        }";
    twins(source)
        .iter()
        .for_each(|extra| drop(check(&counted_with("usize", INCREMENT, DECREMENT, extra))));
}

#[test]
fn what_the_client_does_not_cover_is_unproved() {
    let source = counted(
        "pub fn update(&mut self, change: impl FnOnce(&mut T)) {
            if self.count().get() == 1 { change(unsafe { &mut (*self.inner).value }) }
        }
        pub fn copied(&self) -> T where T: Clone { unsafe { (*self.inner).value.clone() } }",
    );
    let report = Project::library(&source).report(&[]);
    report.assert_unproved("Counted::<T>::update", "another handle");
    report.assert_unproved("Counted::<T>::copied", "another handle");

    let source = counted(
        "pub fn marked(&self) -> Self { let mut new = self.clone(); new.mark = true; new }",
    )
    .replace("*mut Inner<T> }", "*mut Inner<T>, mark: bool }")
    .replace("Counted { inner", "Counted { mark: false, inner");
    Project::library(&source)
        .report(&[])
        .assert_unproved("Counted::<T>::marked", "may share memory");
}

#[test]
fn an_atomic_count_is_checked_for_one_thread() {
    let source = "
        use std::ptr::NonNull;
        use std::sync::atomic::{AtomicUsize, Ordering, fence};
        struct Inner<T> { count: AtomicUsize, value: T }
        pub struct Atomic<T>(NonNull<Inner<T>>);
        impl<T> Atomic<T> {
            pub fn new(value: T) -> Self {
                Atomic(NonNull::from(Box::leak(Box::new(Inner { count: AtomicUsize::new(1), value }))))
            }
            fn inner(&self) -> &Inner<T> { unsafe { self.0.as_ref() } } //~ use-after-free
        }
        impl<T> std::ops::Deref for Atomic<T> {
            type Target = T;
            fn deref(&self) -> &T { &self.inner().value }
        }
        impl<T: PartialEq> PartialEq for Atomic<T> {
            fn eq(&self, other: &Self) -> bool { **self == **other }
        }
        impl<T> Clone for Atomic<T> {
            fn clone(&self) -> Self {
                if self.inner().count.fetch_add(1, Ordering::Relaxed) > isize::MAX as usize {
                    std::process::abort();
                }
                Atomic(self.0)
            }
        }
        impl<T> Drop for Atomic<T> {
            fn drop(&mut self) {
                if self.inner().count.fetch_sub(1, Ordering::Release) <= «2¦1» {
                    fence(Ordering::Acquire);
                    drop(unsafe { Box::from_raw(self.0.as_ptr()) });
                }
            }
        }";
    twins(source).iter().for_each(|source| drop(check(source)));
}

#[test]
fn a_wrapper_of_a_counted_pointer_of_std_is_a_handle() {
    let source = "
        use std::cell::UnsafeCell;
        use std::sync::Arc;
        pub struct Slot<T>(Arc<UnsafeCell<T>>);
        impl<T> Slot<T> {
            pub fn new(value: T) -> Self { Slot(Arc::new(UnsafeCell::new(value))) }
            pub fn share(&self) -> Self { Slot(Arc::clone(&self.0)) }
            pub fn get(&self) -> &T { unsafe { &*self.0.get() } } //~ use-after-free
            pub fn replace(&mut self, value: T) -> T {
                «¦if Arc::strong_count(&self.0) > 1 { return value; }»
                unsafe { self.0.get().replace(value) }
            }
        }";
    twins(source).iter().for_each(|source| drop(check(source)));
}
