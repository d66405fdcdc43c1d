//! `ptr::swap` moves every byte, also those that are padding at the type which it is given.

#[repr(C)]
struct Short(u32, u8);

pub fn second(mut left: [u32; 2], mut right: [u32; 2]) -> u32 { //~ uninit-read
    let (a, b) = (left.as_mut_ptr().cast::<Short>(), right.as_mut_ptr().cast::<Short>());
    unsafe { «a.write(b.read())¦std::ptr::swap(a, b)» };
    left[1] / 2
}
