//! A copy at a type does not keep its padding, though the source had it set.

#[derive(Clone, Copy)]
#[repr(C)]
struct Pair(«u8¦u16», u16);

pub fn second_byte() -> u8 {
    let pair: Pair = unsafe { std::mem::transmute(0_u32) };
    unsafe { *(&raw const pair).cast::<u8>().add(1) } //~ uninit-read
}
