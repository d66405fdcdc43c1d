//! `release` frees any `&'static str`, including a literal.

pub fn intern(text: &str) -> &'static str {
    Box::leak(text.to_owned().into_boxed_str())
}

pub fn release(text: &'static str) {
    unsafe { drop(«Box::from_raw(text as *const str as *mut str)¦&*(text as *const str)») } //~ invalid-free|double-free
}
