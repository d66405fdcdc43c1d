//! A copy that must not overlap is checked.

pub fn shift(bytes: &mut [u8; 4]) {
    let start = bytes.as_mut_ptr();
    unsafe { start.copy_to_nonoverlapping(start.add(«1¦2»), 2) } //~ out-of-bounds
}
