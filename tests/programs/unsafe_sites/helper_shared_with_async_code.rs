//! The safe caller alone would prove the helper. Async code that does not name it costs nothing.
//@ known-miss: missed: async code is not lowered

fn nth(bytes: &[u8], index: usize) -> u8 {
    unsafe { *bytes.get_unchecked(index) } //~ out-of-bounds
}

pub fn first() -> u8 {
    nth(&[1], 0)
}

pub async fn past_the_end() -> u8 {
    «nth(&[1], 1)¦1»
}
