//! A slice cast between two Pod types keeps the element count, whatever their sizes.
//@ known-miss: missed: only the first impl of an unsafe trait is tried, so the function is wrongly proved

pub unsafe trait Pod: Copy {}
unsafe impl Pod for u8 {}
unsafe impl Pod for [u8; 4] {}

pub fn cast_slice<A: Pod, B: Pod>(items: &[A]) -> &[B] {
    unsafe { std::slice::from_raw_parts(items.as_ptr() as *const B, items.len()) } //~ out-of-bounds
}
