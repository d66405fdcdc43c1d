//! A function returns a `&'static str` into a local String.

pub fn label(name: &str) -> &'static str {
    let owned = «name.to_owned()¦Box::leak(Box::new(name.to_owned()))»;
    unsafe { &*(owned.as_str() as *const str) } //~ use-after-free
}
