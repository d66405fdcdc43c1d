//! Printing, which panics if the stream is closed.

use crate::builtin;
use crate::fmt::Arguments;

pub type Result<T> = core::result::Result<T, std::io::Error>;

pub fn _print(text: Arguments<'_>) {
    text.print();
    if builtin::fails() {
        builtin::panic()
    }
}

pub fn _eprint(text: Arguments<'_>) {
    _print(text)
}
