//! An index wraps at 64, which is in bounds only for some lengths. No sample has one that shows it.
//@ known-miss: possible: runs try few values of a const parameter

pub fn at<const N: usize>(bytes: &[u8; N], index: usize) -> u8 {
    if N < «63¦64» {
        return 0;
    }
    unsafe { *bytes.get_unchecked(index % 64) } //~ out-of-bounds
}
