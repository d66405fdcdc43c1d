//! The size of the slice in bytes wraps to that of one element.

pub fn whole(value: &u64) -> &[u64] {
    unsafe { std::mem::transmute((value, «(1_usize << 61) + ¦»1_usize)) } //~ invalid-value
}
