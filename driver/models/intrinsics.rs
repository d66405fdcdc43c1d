//! The intrinsics that derives and macros expand to. Others are looked up in `mem` and `ptr`.

use crate::builtin;

pub unsafe fn unreachable() -> ! {
    crate::hint::unreachable_unchecked()
}
pub fn abort() -> ! {
    builtin::halt()
}
pub fn discriminant_value<T, D>(value: &T) -> D {
    builtin::cast(builtin::discriminant(value))
}
