//! An address alone does not lead back to its variable.

pub fn read(value: u32) -> u32 {
    let address = (&raw const value).expose_provenance();
    unsafe { *std::ptr::«without_provenance¦with_exposed_provenance»::<u32>(address) } //~ out-of-bounds
}
