//! Writing a struct over zeros leaves its padding uninitialised.

#[repr(C)]
struct Pair(«u8¦u16», u16);

pub fn second_byte() -> u8 {
    let mut word = Box::new(0_u32);
    let pair = (&raw mut *word).cast::<Pair>();
    unsafe {
        pair.write(Pair(1, 2));
        *pair.cast::<u8>().add(1) //~ uninit-read
    }
}
