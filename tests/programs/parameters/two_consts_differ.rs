//! Copying `[u8; N]` into `[u8; M]` never checks that N <= M.

pub fn pad<const N: usize, const M: usize>(input: &[u8; N]) -> [u8; M] {
    let mut out = [0u8; M];
    unsafe { std::ptr::copy_nonoverlapping(input.as_ptr(), out.as_mut_ptr(), «N¦N.min(M)») }; //~ out-of-bounds
    out
}
