//! Hints to the compiler. The unsafe ones are promises, which are checked.

use crate::builtin;

pub unsafe fn unreachable_unchecked() -> ! {
    builtin::require(false, "`unreachable_unchecked` is reached");
    builtin::halt()
}

pub unsafe fn assert_unchecked(condition: bool) {
    builtin::require(condition, "the condition of `assert_unchecked` is false")
}
pub fn black_box<T>(value: T) -> T {
    value
}
pub fn must_use<T>(value: T) -> T {
    value
}
pub fn spin_loop() {}
pub fn cold_path() {}
