//! A pointer is moved far outside its slice before it is compared.
//@ known-miss: UNSOUND: an offset may leave its block if nothing is read there

pub fn fits(bytes: &[u8], n: usize) -> bool {
    let range = bytes.as_ptr_range();
    unsafe { range.start.add(n) <= range.end } //~ out-of-bounds
}
