//! `Error`, and the boxing that `?` does.

use core::fmt::{Debug, Display, Formatter};

use crate::boxed::Box;
use crate::builtin;

pub trait Error: Debug + Display {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        None
    }
}

impl<E: Error + 'static> From<E> for Box<dyn Error> {
    fn from(error: E) -> Self {
        builtin::reinterpret(real::boxed::Box::new(error) as real::boxed::Box<dyn Error>)
    }
}

impl From<&str> for Box<dyn Error> {
    fn from(text: &str) -> Self {
        Self::from(String::from(text))
    }
}

impl From<String> for Box<dyn Error> {
    fn from(text: String) -> Self {
        Self::from(Message(text))
    }
}

#[derive(Debug)]
struct Message(String);

impl Display for Message {
    fn fmt(&self, f: &mut Formatter<'_>) -> core::fmt::Result {
        f.pad(&self.0)
    }
}

impl Error for Message {}

impl Error for std::io::Error {}

impl Error for std::ffi::NulError {}

impl Error for core::str::Utf8Error {}

impl Error for core::num::TryFromIntError {}

impl Error for core::alloc::LayoutError {}

impl Error for real::string::FromUtf8Error {}

/// All that a caller can do with an error that it knows only by its traits, and with each of its sources.
fn report<E: ?Sized + Error>(error: &E) {
    let mut next = show(error);
    while let Some(source) = next {
        next = show(source);
    }
}

fn show<E: ?Sized + Error>(error: &E) -> Option<&(dyn Error + 'static)> {
    builtin::touch(error);
    let mut f = if builtin::is_proof() { builtin::any() } else { crate::fmt::Formatter::sink() };
    let f: &mut Formatter<'_> = builtin::reinterpret(&mut f);
    _ = Display::fmt(error, f);
    _ = Debug::fmt(error, f);
    error.source()
}
