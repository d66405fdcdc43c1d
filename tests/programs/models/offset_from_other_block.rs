//! `offset_from` is used on pointers into two different blocks.
//@ known-miss: UNSOUND: the model does not check its operands

pub fn index_of(items: &[u32; 4], item: &u32) -> isize {
    unsafe { (item as *const u32).offset_from(items.as_ptr()) } //~ invalid-value|out-of-bounds
}
