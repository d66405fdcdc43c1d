//! `offset_from_unsigned` is given its operands the wrong way round.
//@ known-miss: UNSOUND: the model does not check its operands

pub fn gap(items: &[u32; 4]) -> usize {
    let start = items.as_ptr();
    unsafe { start.offset_from_unsigned(start.add(4)) } //~ invalid-value|out-of-bounds
}
