//! A tuple with no padding is transmuted to a number.
//@ known-miss: unproved: the compiler may choose the layout of a tuple

pub fn layout() -> u64 {
    unsafe { std::mem::transmute((1u8, 2u16, 3u8, 4u32)) }
}
