//! `with_addr` keeps the provenance of its receiver.

pub fn read(first: u32, second: u32) -> u32 {
    let (first, second) = (&raw const first, &raw const second);
    unsafe { *«first¦second».with_addr(second.addr()) ^ *first } //~ out-of-bounds
}
