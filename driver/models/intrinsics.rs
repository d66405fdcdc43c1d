//! The intrinsics that derives and macros expand to.

use crate::builtin;
pub use crate::builtin::offset_of;
pub use crate::mem::size_of;
pub use crate::ptr::{copy, copy_nonoverlapping, write_bytes};

pub unsafe fn unreachable() -> ! {
    crate::hint::unreachable_unchecked()
}
pub fn abort() -> ! {
    builtin::halt()
}
pub fn discriminant_value<T, D>(value: &T) -> D {
    builtin::cast(builtin::discriminant(value))
}
