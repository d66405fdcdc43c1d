//! An associated constant of a safe trait is trusted as a length.

pub trait Block {
    const LEN: usize;
    fn bytes(&self) -> &[u8];
}

pub fn tail<B: Block>(block: &B) -> u8 {
    let (bytes, length) = (block.bytes(), B::LEN);
    if length == 0«¦ || length > bytes.len()» {
        return 0;
    }
    unsafe { *bytes.get_unchecked(length - 1) } //~ out-of-bounds
}
