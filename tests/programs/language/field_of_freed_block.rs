//! To name a field is pointer arithmetic, even if nothing is read.

pub fn mention() {
    let pair = Box::into_raw(Box::new((1_u8, 2_u8)));
    unsafe {
        «drop(Box::from_raw(pair));¦»
        let _ = (*pair).1; //~ use-after-free
        «¦drop(Box::from_raw(pair));»
    }
}
