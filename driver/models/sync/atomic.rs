//! Atomics, for one thread: cells that check their orderings.

use core::cell::UnsafeCell;

use crate::builtin;
use crate::guess::guesses;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ordering {
    Relaxed,
    Release,
    Acquire,
    AcqRel,
    SeqCst,
}

fn one_thread() {
    builtin::assumption("no atomic is used by two threads");
}

fn check_load(order: Ordering) {
    if matches!(order, Ordering::Release | Ordering::AcqRel) {
        builtin::panic()
    }
}

pub fn fence(order: Ordering) {
    if matches!(order, Ordering::Relaxed) {
        builtin::panic()
    }
}

pub fn compiler_fence(order: Ordering) {
    fence(order)
}

macro_rules! atomic {
    ($name:ident$(<$param:ident>)?, $ty:ty, $zero:expr $(, $align:literal)?) => {
        #[repr(C $(, align($align))?)]
        pub struct $name$(<$param>)?(UnsafeCell<$ty>);

        impl$(<$param>)? $name$(<$param>)? {
            pub fn new(value: $ty) -> Self {
                $name(UnsafeCell::new(value))
            }
            pub unsafe fn from_ptr<'a>(value: *mut $ty) -> &'a Self {
                builtin::pun::<Self>();
                &*(value as *const Self)
            }
            pub fn into_inner(self) -> $ty {
                self.0.into_inner()
            }
            pub fn get_mut(&mut self) -> &mut $ty {
                self.0.get_mut()
            }
            pub fn as_ptr(&self) -> *mut $ty {
                self.0.get()
            }
            fn get(&self) -> $ty {
                one_thread();
                builtin::read(self.0.get())
            }
            fn update_with(&self, change: impl FnOnce($ty) -> $ty) -> $ty {
                let old = self.get();
                builtin::write(self.0.get(), change(old));
                old
            }
            pub fn load(&self, order: Ordering) -> $ty {
                check_load(order);
                // Only a relaxed load may be of read-only memory, which only a pun can make an atomic.
                if builtin::is_punned::<Self>() && !matches!(order, Ordering::Relaxed) {
                    return self.update_with(|old| old);
                }
                self.get()
            }
            pub fn store(&self, value: $ty, order: Ordering) {
                if matches!(order, Ordering::Acquire | Ordering::AcqRel) {
                    builtin::panic()
                }
                one_thread();
                builtin::write(self.0.get(), value)
            }
            pub fn swap(&self, value: $ty, _: Ordering) -> $ty {
                self.update_with(|_| value)
            }
            pub fn compare_exchange(
                &self,
                current: $ty,
                new: $ty,
                _: Ordering,
                failure: Ordering,
            ) -> Result<$ty, $ty> {
                check_load(failure);
                let old = self.update_with(|old| if old == current { new } else { old });
                if old == current { Ok(old) } else { Err(old) }
            }
            /// Only some targets fail for no reason.
            pub fn compare_exchange_weak(
                &self,
                current: $ty,
                new: $ty,
                success: Ordering,
                failure: Ordering,
            ) -> Result<$ty, $ty> {
                if guesses() {
                    return Err(self.load(failure));
                }
                self.compare_exchange(current, new, success, failure)
            }
            pub fn fetch_update<F: FnMut($ty) -> Option<$ty>>(
                &self,
                success: Ordering,
                failure: Ordering,
                mut change: F,
            ) -> Result<$ty, $ty> {
                loop {
                    let old = self.load(failure);
                    let Some(new) = change(old) else { return Err(old) };
                    if self.compare_exchange_weak(old, new, success, failure).is_ok() {
                        return Ok(old);
                    }
                }
            }
        }

        impl$(<$param>)? Default for $name$(<$param>)? {
            fn default() -> Self {
                Self::new($zero)
            }
        }

        impl$(<$param>)? core::fmt::Debug for $name$(<$param>)? {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Debug::fmt(&self.get(), f)
            }
        }

        impl$(<$param>)? From<$ty> for $name$(<$param>)? {
            fn from(value: $ty) -> Self {
                Self::new(value)
            }
        }
    };
}

macro_rules! fetch {
    ($name:ident, $ty:ty, $($method:ident $change:expr),*) => {
        impl $name {$(
            pub fn $method(&self, value: $ty, _: Ordering) -> $ty {
                self.update_with(|old| $change(old, value))
            }
        )*}
    };
}

macro_rules! integers {
    ($($name:ident $ty:ident $($align:literal)?),*) => {$(
        atomic!($name, $ty, 0 $(, $align)?);
        fetch!($name, $ty, fetch_add builtin::add, fetch_sub builtin::sub, fetch_and builtin::and,
            fetch_or builtin::or, fetch_xor builtin::xor, fetch_max Ord::max, fetch_min Ord::min,
            fetch_nand |old: $ty, value: $ty| !(old & value));
    )*};
}

atomic!(AtomicPtr<T>, *mut T, core::ptr::null_mut());
atomic!(AtomicBool, bool, false);
fetch!(AtomicBool, bool, fetch_and builtin::and, fetch_or builtin::or, fetch_xor builtin::xor,
    fetch_nand |old: bool, value: bool| !(old & value));
// On 32-bit x86, a plain 64-bit number is less aligned than its atomic.
integers!(AtomicU8 u8, AtomicU16 u16, AtomicU32 u32, AtomicU64 u64 8, AtomicUsize usize);
integers!(AtomicI8 i8, AtomicI16 i16, AtomicI32 i32, AtomicI64 i64 8, AtomicIsize isize);
