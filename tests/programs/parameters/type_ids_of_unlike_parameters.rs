//! Two parameters may be one type, though only one is `Copy`, or only one is tried with no size.
//@ known-miss: missed: no case makes parameters with different cases alike

use std::any::TypeId;

fn read(pair: &[u8; 2], is_same: bool) -> u8 {
    unsafe { *pair.as_ptr().add(2 * usize::from(is_same)) } //~ out-of-bounds
}

pub fn copied<A: Copy + 'static, B: 'static>(_: A, _: B, pair: &[u8; 2]) -> u8 {
    read(pair, «TypeId::of::<A>() == TypeId::of::<B>()¦TypeId::of::<A>() != TypeId::of::<A>()»)
}

pub fn empty<A: 'static, B: 'static>(_: A, _: B, pair: &[u8; 2]) -> u8 {
    read(pair, size_of::<A>() == 0 && TypeId::of::<A>() «== TypeId::of::<B>()¦!= TypeId::of::<A>()»)
}
