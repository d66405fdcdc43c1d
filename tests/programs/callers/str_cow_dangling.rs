//! A borrowed `Cow<str>` points into a temporary.
//@ known-miss: UNSOUND: a returned `&str` is never read

use std::borrow::Cow;

pub fn normalise(input: &str) -> Cow<'_, str> { //~ use-after-free
    let copy = input.to_owned();
    Cow::Borrowed(unsafe { &*(copy.as_str() as *const str) }) //~ use-after-free
}
