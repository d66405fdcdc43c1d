//! A function that unwinds is called through a pointer whose ABI says that it does not.

extern "C-unwind" fn fail() {
    panic!()
}

pub fn call(fails: bool) {
    let function: extern "«C¦C-unwind»" fn() = unsafe { std::mem::transmute(fail as extern "C-unwind" fn()) };
    if fails {
        function() //~ invalid-value
    }
}
