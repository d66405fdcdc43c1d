//! An index is a product of two unknowns. The twin lets the size of the grid wrap.
//@ known-miss: unproved: a product of two unknowns is any number

pub fn corner(cells: &[u8], width: usize, height: usize) -> u8 {
    assert!(width > 0 && height > 0);
    assert!(«Some(width.wrapping_mul(height))¦width.checked_mul(height)» == Some(cells.len()));
    unsafe { *cells.get_unchecked((height - 1).wrapping_mul(width)) } //~ out-of-bounds
}
