//! A function returns a `&'static str` into a local String.
//@ known-miss: UNSOUND: a returned `&str` is never read

pub fn label(name: &str) -> &'static str {
    let owned = name.to_owned();
    unsafe { &*(owned.as_str() as *const str) } //~ use-after-free
}
