//! To take the address of a field is pointer arithmetic, which needs a block.

#[repr(C)]
struct Pair {
    left: u32,
    right: u32,
}

pub fn offset() -> usize {
    let pair = std::mem::MaybeUninit::<Pair>::uninit();
    let start: *const Pair = «std::ptr::null()¦pair.as_ptr()»;
    unsafe { (&raw const (*start).right) as usize - start as usize } //~ null-deref
}
