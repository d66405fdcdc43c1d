//! A pointer that was made from an integer may be moved to any block whose address was exposed.
//@ known-miss: unproved: a proof does not know that a pointer came from an integer

pub fn read(first: u32, second: u32) -> u32 {
    let addresses = [&raw const first, &raw const second].map(|it| it.expose_provenance());
    let pointer = std::ptr::with_exposed_provenance::<u32>(addresses[0]).with_addr(addresses[1]);
    unsafe { *pointer«.add(1)¦» } //~ out-of-bounds
}
