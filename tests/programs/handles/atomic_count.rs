//! An atomic count is checked for one thread. The twin frees the block one handle early.

use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering, fence};

struct Inner<T> {
    count: AtomicUsize,
    value: T,
}

pub struct Atomic<T>(NonNull<Inner<T>>);

impl<T> Atomic<T> {
    pub fn new(value: T) -> Self {
        Atomic(NonNull::from(Box::leak(Box::new(Inner { count: AtomicUsize::new(1), value }))))
    }

    fn inner(&self) -> &Inner<T> {
        unsafe { self.0.as_ref() } //~ use-after-free
    }
}

impl<T> std::ops::Deref for Atomic<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.inner().value
    }
}

impl<T: PartialEq> PartialEq for Atomic<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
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
}
