//! What a function of std with no model returns is freed with the argument that it borrows.
//@ known-miss: possible: where such a borrow points is a guess

use std::path::{Path, PathBuf};

pub fn first_word(text: &str) -> Option<&str> { //~ use-after-free
    let copy = text.to_owned();
    let word = «copy¦text».trim().split(' ').next()?;
    Some(unsafe { &*(word as *const str) }) //~ use-after-free
}

pub fn is_absolute(path: PathBuf) -> bool {
    let view: *const Path = path.as_path();
    «drop(path);¦»
    unsafe { (*view).is_absolute() } //~ use-after-free
}
