//! The size check holds, so the read of the freed box is reached.
//@ known-miss: missed: the layout of an enum does not use this niche

pub fn read_flag() -> bool {
    assert!(std::mem::size_of::<Option<bool>>() == 1);
    let flag = Box::into_raw(Box::new(true));
    unsafe {
        drop(Box::from_raw(flag));
        *flag //~ use-after-free
    }
}
