//! A parameter that turns out to be `u8` is read as a `u64`.

use std::any::TypeId;

pub fn widen<T: 'static>(value: &T) -> Option<u64> {
    let is_chosen = TypeId::of::<T>() == TypeId::of::<«u8¦u64»>();
    is_chosen.then(|| unsafe { (value as *const T).cast::<u64>().read_unaligned() }) //~ out-of-bounds
}
