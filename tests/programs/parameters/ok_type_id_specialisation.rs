//! A cast is guarded by `TypeId`, so the type that it names is a case of its own.

use std::any::TypeId;

pub fn as_bytes<T: 'static>(items: &[T]) -> Option<&[u8]> {
    if TypeId::of::<T>() != TypeId::of::<u8>() {
        return None;
    }
    Some(unsafe { std::slice::from_raw_parts(items.as_ptr() as *const u8, «2 * ¦»items.len()) }) //~ out-of-bounds
}
