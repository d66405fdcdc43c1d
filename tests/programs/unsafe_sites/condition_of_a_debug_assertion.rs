//@ known-miss: possible: runs leave debug assertions out

pub fn first(present: bool) -> u8 {
    let byte: *const u8 = if present { &1 } else { std::ptr::null() };
    debug_assert!(«¦!present ||» unsafe { *byte } == 1); //~ null-deref
    0
}
