//! Zero bytes make `Some(false)`, not `None`, so the null pointer is read.
//@ known-miss: UNSOUND: zero bytes are taken for `None`

struct Slot {
    state: Option<bool>,
    value: *const u32,
}

pub fn read() -> u32 {
    let slot: Slot = unsafe { std::mem::zeroed() };
    match slot.state {
        Some(_) => unsafe { *slot.value }, //~ null-deref
        None => 0,
    }
}
