//! An exported `unsafe fn` that no safe code calls is proved for each case of its parameters too.

use std::ptr::NonNull;

/// # Safety
/// `start` is not null.
pub unsafe fn parts<T>(start: *mut T, bytes: usize) -> (NonNull<T>, usize) {
    «let size = unsafe { std::num::NonZero::new_unchecked(size_of::<T>()) }.get();¦let size = size_of::<T>().max(1);» //~ invalid-value
    (unsafe { NonNull::new_unchecked(start) }, bytes / size)
}
