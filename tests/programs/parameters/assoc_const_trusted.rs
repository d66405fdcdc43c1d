//! An associated constant of a safe trait is trusted as a length.
//@ known-miss: missed: a constant of a caller's impl has no model

pub trait Block {
    const LEN: usize;
    fn bytes(&self) -> &[u8];
}

pub fn tail<B: Block>(block: &B) -> u8 {
    if B::LEN == 0 {
        return 0;
    }
    unsafe { *block.bytes().get_unchecked(B::LEN - 1) } //~ out-of-bounds
}
