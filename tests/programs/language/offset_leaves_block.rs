//! A pointer is moved far outside its slice before it is compared.

pub fn fits(bytes: &[u8], n: usize) -> bool {
    let range = bytes.as_ptr_range();
    unsafe { range.start.add(«n¦n.min(bytes.len())») <= range.end } //~ out-of-bounds
}
