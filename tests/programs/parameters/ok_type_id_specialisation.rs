//! Sound: a cast is guarded by `TypeId`.
//@ known-miss: unproved: a stand-in cannot become the type that its `TypeId` matches

use std::any::TypeId;

pub fn as_bytes<T: 'static>(items: &[T]) -> Option<&[u8]> {
    if TypeId::of::<T>() != TypeId::of::<u8>() {
        return None;
    }
    Some(unsafe { std::slice::from_raw_parts(items.as_ptr() as *const u8, items.len()) })
}
