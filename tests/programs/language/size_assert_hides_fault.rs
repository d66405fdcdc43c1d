//! The size check holds, so the read of the freed box is reached.

pub fn read_flag() -> bool {
    assert!(std::mem::size_of::<Option<bool>>() == 1);
    let flag = Box::into_raw(Box::new(true));
    unsafe {
        «drop(Box::from_raw(flag));¦»
        *«flag¦Box::from_raw(flag)» //~ use-after-free
    }
}
