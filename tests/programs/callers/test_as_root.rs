//! A test is a root when it is selected, and the library's functions are still listed once.
//@ args: --all-targets

pub fn pop(pointer: Box<u8>) -> u8 {
    unsafe { *Box::from_raw(Box::into_raw(pointer)) }
}

#[test]
fn reads_freed() {
    let pointer = Box::into_raw(Box::new(1));
    «drop(unsafe { Box::from_raw(pointer) });¦let _owner = unsafe { Box::from_raw(pointer) };»
    assert_eq!(unsafe { *pointer }, 1); //~ use-after-free
}
