//! A private helper that only async code calls. In the twin it checks its index, and anyone may call it.
//@ known-miss: missed: `async` code is not lowered

«¦pub »fn nth(b: &[u8], i: usize) -> u8 {
    «¦if i >= b.len() { return 0; }»
    unsafe { *b.get_unchecked(i) } //~ out-of-bounds
}

pub async fn handle(packet: Vec<u8>) -> u8 {
    nth(&packet, 1 << 40)
}
