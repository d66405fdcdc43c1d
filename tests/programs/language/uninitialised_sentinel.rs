//! An uninitialised value that is never used hides no later fault.
//@ every-marker

pub fn run() -> u8 {
    let spare = «std::mem::ManuallyDrop::new(unsafe { std::mem::uninitialized::<Box<u8>>() })¦std::mem::MaybeUninit::<Box<u8>>::uninit()»; //~ uninit-read
    let byte = Box::into_raw(Box::new(1));
    «drop(unsafe { Box::from_raw(byte) });¦let _owner = unsafe { Box::from_raw(byte) };»
    unsafe { *byte } //~ use-after-free
}
