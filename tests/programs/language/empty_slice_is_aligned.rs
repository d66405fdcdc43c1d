//! Even an empty slice needs an aligned address.

pub fn nothing() -> usize {
    let items: &[u64] = unsafe { std::slice::from_raw_parts(«1¦8» as *const u64, 0) }; //~ misaligned
    items.len()
}
