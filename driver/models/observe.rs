//! What safe code can read through the types whose models hold raw pointers, or no fields at all.
//!
//! The driver reads any other model field by field, and refuses one with a raw pointer in it.

use core::ptr::NonNull;

use real::boxed::Box;
use real::vec::Vec;

use crate::builtin::{self, any};

pub trait Observe {
    fn observe(&self);
}

/// What a vtable holds, so that a `dyn` value is read as its concrete type.
pub fn concrete<T>(value: &T) {
    builtin::observe(value)
}

impl<T> Observe for [T] {
    fn observe(&self) {
        if let Some(item) = self.get(any::<usize>()) {
            builtin::observe(item)
        }
    }
}

impl Observe for str {
    fn observe(&self) {
        // Which kind of character the byte is part of does not matter.
        if let Some(byte) = self.as_bytes().get(any::<usize>()) {
            builtin::observe(&builtin::pass_on(byte))
        }
        crate::str::distrust(self)
    }
}

impl Observe for real::string::String {
    fn observe(&self) {
        builtin::observe::<str>(self)
    }
}

impl Observe for core::ffi::CStr {
    fn observe(&self) {
        builtin::observe(self.to_bytes_with_nul());
        if builtin::is_punned::<Self>() {
            crate::ffi::require_terminated(self.to_bytes_with_nul())
        }
    }
}

impl<T, const N: usize> Observe for [T; N] {
    fn observe(&self) {
        builtin::observe(&self[..])
    }
}

impl<T: ?Sized> Observe for Box<T> {
    fn observe(&self) {
        builtin::observe::<T>(self)
    }
}

impl<T> Observe for Vec<T> {
    fn observe(&self) {
        builtin::observe(&self[..])
    }
}

impl<T> Observe for crate::slice::Span<T> {
    fn observe(&self) {
        builtin::observe::<[T]>(crate::slice::view(self.next, self.length))
    }
}

impl<T> Observe for real::vec::IntoIter<T> {
    fn observe(&self) {
        builtin::observe(self.as_slice())
    }
}

impl<T: ?Sized> Observe for core::cell::RefCell<T> {
    fn observe(&self) {
        if let Ok(value) = self.try_borrow() {
            builtin::observe::<T>(&value)
        }
    }
}

impl<T: ?Sized> Observe for core::cell::Ref<'_, T> {
    fn observe(&self) {
        builtin::observe::<T>(self)
    }
}

impl<T: ?Sized> Observe for core::cell::RefMut<'_, T> {
    fn observe(&self) {
        builtin::observe::<T>(self)
    }
}

// Safe code can read these addresses, and nothing behind them.

impl<T: ?Sized> Observe for NonNull<T> {
    fn observe(&self) {
        builtin::read(self);
    }
}

impl<T> Observe for core::sync::atomic::AtomicPtr<T> {
    fn observe(&self) {
        builtin::read(self);
    }
}
