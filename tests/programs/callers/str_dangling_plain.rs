//! A function returns a `&'static str` into a local String.
//@ known-miss: confirmed-elsewhere: a dangling result is reported at the signature

pub fn label(name: &str) -> &'static str {
    let owned = «name.to_owned()¦Box::leak(Box::new(name.to_owned()))»;
    unsafe { &*(owned.as_str() as *const str) } //~ use-after-free
}
