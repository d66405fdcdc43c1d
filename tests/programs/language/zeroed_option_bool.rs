//! Zero bytes make `Some(false)`, not `None`, so the null pointer is read.

struct Slot {
    state: Option<«bool¦u8»>,
    value: *const u32,
}

pub fn read() -> u32 {
    let slot: Slot = unsafe { std::mem::zeroed() };
    match slot.state {
        Some(_) => unsafe { *slot.value }, //~ null-deref
        None => 0,
    }
}
