//! A slice cast between two Pod types keeps the element count, whatever their sizes.

pub unsafe trait Pod: Copy {}
unsafe impl Pod for u8 {}
unsafe impl Pod for [u8; 4] {}

pub fn cast_slice<A: Pod, B: Pod>(items: &[A]) -> &[B] {
    let count = «items.len()¦size_of_val(items) / size_of::<B>()»;
    unsafe { std::slice::from_raw_parts(items.as_ptr() as *const B, count) } //~ out-of-bounds
}
