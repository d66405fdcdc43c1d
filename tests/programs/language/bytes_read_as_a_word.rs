//! Bytes on the heap may lie at any address, so even their first four are no `u32`.

pub fn first_word(bytes: [u8; 8]) -> u32 {
    let bytes = Box::new(bytes);
    unsafe { bytes.as_ptr().cast::<u32>().«read¦read_unaligned»() } //~ misaligned
}
