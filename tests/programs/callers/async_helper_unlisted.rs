//! A private helper that only async code calls.
//@ known-miss: missed: `async` code is not lowered

fn nth(b: &[u8], i: usize) -> u8 {
    unsafe { *b.get_unchecked(i) } //~ out-of-bounds
}

pub async fn handle(packet: Vec<u8>) -> u8 {
    nth(&packet, 1 << 40)
}
