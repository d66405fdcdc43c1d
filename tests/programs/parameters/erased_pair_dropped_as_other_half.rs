//! After the first half of an erased pair is taken, the twin frees it as if both had the second's type.
//! That shows only if the two differ in size, and the type that is asked for is the first's.
//@ known-miss: unproved: three parameters whose layouts matter have too many combinations

use std::any::TypeId;
use std::mem::ManuallyDrop;

#[repr(C)]
struct Pair<A, B>(A, B);

pub fn take_first<A: 'static, B: 'static, Wanted: 'static>(first: A, second: B) -> Option<Wanted> {
    let pair = Box::new(Pair(first, second));
    if TypeId::of::<Wanted>() != TypeId::of::<A>() {
        return None;
    }
    unsafe {
        let pair = Box::into_raw(pair);
        let taken = pair.cast::<Wanted>().read();
        drop(Box::from_raw(pair.cast::<Pair<ManuallyDrop<«B¦A»>, B>>())); //~ mismatched-free|invalid-free|out-of-bounds|uninit-read
        Some(taken)
    }
}
