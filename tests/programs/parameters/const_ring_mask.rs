//! A stack buffer of 64 bytes takes any `[u8; N]`.

pub fn checksum<const N: usize>(input: &[u8; N]) -> u8 {
    let mut block = [0u8; 64];
    unsafe { std::ptr::copy_nonoverlapping(input.as_ptr(), block.as_mut_ptr(), «N¦N.min(64)») }; //~ out-of-bounds
    block[0] ^ block[63]
}
