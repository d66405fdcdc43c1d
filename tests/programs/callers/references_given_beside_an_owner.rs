//! A callback may drop an owner before it follows a reference that lies inside another argument.

pub fn in_option(owner: Box<u32>, f: impl FnOnce(Option<&u32>, Box<u32>)) {
    let contents: *const u32 = «&*owner¦&7»;
    f(Some(unsafe { &*contents }), owner) //~ use-after-free
}

pub fn behind_reference(owner: Box<u32>, f: impl FnOnce(&&u32, Box<u32>)) {
    let contents: *const u32 = «&*owner¦&7»;
    f(&unsafe { &*contents }, owner) //~ use-after-free
}
