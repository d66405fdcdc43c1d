//! `io::Error`, and printing, which panics if the stream is closed.

use crate::builtin;
use crate::fmt::Arguments;

pub type Result<T> = core::result::Result<T, Error>;

/// It may own memory. What it says is not modelled.
pub struct Error(Box<u8>);

impl crate::stand_in::Arbitrary for Error {
    fn arbitrary() -> Error {
        Error(Box::new(0))
    }
}

impl crate::stand_in::Observe for Error {
    fn observe(&self) {
        builtin::observe(&self.0)
    }
}

pub fn _print(text: Arguments<'_>) {
    text.print();
    if builtin::fails() {
        builtin::panic()
    }
}

pub fn _eprint(text: Arguments<'_>) {
    _print(text)
}
