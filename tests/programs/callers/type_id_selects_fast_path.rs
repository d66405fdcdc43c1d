//! A parameter that turns out to be `u8` is read as a `u64`.
//@ known-miss: missed: a stand-in cannot become the type that its `TypeId` matches

use std::any::TypeId;

pub fn widen<T: 'static>(value: &T) -> Option<u64> {
    let is_byte = TypeId::of::<T>() == TypeId::of::<u8>();
    is_byte.then(|| unsafe { (value as *const T).cast::<u64>().read_unaligned() }) //~ out-of-bounds
}
