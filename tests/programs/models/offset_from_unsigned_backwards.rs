//! `offset_from_unsigned` is given its operands the wrong way round.

pub fn gap(items: &[u32; 4]) -> usize {
    let start = items.as_ptr();
    unsafe { «start.offset_from_unsigned(start.add(4))¦start.add(4).offset_from_unsigned(start)» } //~ invalid-value|out-of-bounds
}
