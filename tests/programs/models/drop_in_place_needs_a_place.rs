//! `drop_in_place` needs a live place even for a type that has nothing to drop.

pub fn discard() {
    let block = Box::into_raw(Box::new(1u32));
    unsafe {
        «drop(Box::from_raw(block));¦»
        std::ptr::drop_in_place(block); //~ use-after-free
        «¦drop(Box::from_raw(block));»
    }
}
