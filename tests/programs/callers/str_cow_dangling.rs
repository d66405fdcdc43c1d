//! A borrowed `Cow<str>` points into a temporary.

use std::borrow::Cow;

pub fn normalise(input: &str) -> Cow<'_, str> { //~ use-after-free
    let copy = input.to_owned();
    Cow::Borrowed(unsafe { &*(«copy.as_str()¦input» as *const str) }) //~ use-after-free
}
