//! `offset_from` is used on pointers into two different blocks.

pub fn index_of(items: &[u32; 4], item: &u32) -> isize {
    unsafe { («item¦&items[1]» as *const u32).offset_from(items.as_ptr()) } //~ invalid-value|out-of-bounds
}
