//! A value is recovered from a `dyn Any` by its `TypeId`.

use std::any::Any;

pub fn round_trip(number: u32) -> u32 {
    let erased: Box<dyn Any> = Box::new(number);
    assert!(!erased.is::<i32>());
    let address: *const u32 = erased.downcast_ref().unwrap();
    «drop¦let _kept = »(erased.downcast::<u32>());
    unsafe { *address } //~ use-after-free
}
