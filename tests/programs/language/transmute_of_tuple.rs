//! A tuple is transmuted to a number, which it fills only if it has no padding.

pub fn layout() -> u64 {
    unsafe { std::mem::transmute((1u8, 2u16, «¦3u8, »4u32)) } //~ uninit-read
}
