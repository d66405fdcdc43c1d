//! The tag of an `Option<u64>` takes eight bytes, and all of them count.

pub fn seven() -> Option<u64> {
    unsafe { std::mem::transmute([«0x101_u64¦1_u64», 7]) } //~ invalid-value
}

pub fn tag(value: Option<u64>) -> u64 {
    let boxed = Box::new(value);
    unsafe { *(&raw const *boxed).cast::<u64>() }
}
