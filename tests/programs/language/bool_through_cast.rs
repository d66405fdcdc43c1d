//! A byte is written through a cast, and the variable is then read as the `bool` that it is.

pub fn flag(byte: u8) -> bool {
    let mut flag = false;
    unsafe { (&raw mut flag).cast::<u8>().write(«byte¦(byte != 0) as u8») };
    flag //~ invalid-value
}
