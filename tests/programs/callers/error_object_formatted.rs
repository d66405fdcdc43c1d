//! A caller formats a `dyn Error`, and each of its sources.

use std::backtrace::Backtrace;
use std::error::Error;
use std::fmt;

#[repr(C)]
#[derive(Debug)]
struct Traced<E> {
    trace: Backtrace,
    cause: E,
}

#[derive(Debug)]
struct Code(usize);

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(unsafe { ["lost", "late"].get_unchecked(self.0) }) //~ out-of-bounds
    }
}

impl Error for Code {}

impl fmt::Display for Traced<Code> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("it failed")
    }
}

impl Error for Traced<Code> {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(&self.cause)
    }
}

pub fn failure(code: usize) -> Box<dyn Error> {
    Box::new(Traced { trace: Backtrace::capture(), cause: Code(code % «3¦2») })
}
