//! A pointer that is copied as an integer loses its provenance. A `MaybeUninit` keeps it.

type Word = «usize¦std::mem::MaybeUninit<usize>»;

pub fn read(value: u32) -> u32 {
    let (from, mut to) = (&raw const value, std::ptr::null::<u32>());
    unsafe {
        *(&raw mut to).cast::<Word>() = *(&raw const from).cast::<Word>();
        *to //~ out-of-bounds
    }
}
