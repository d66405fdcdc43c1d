//! Sound: a function returns an `io::Error`.
//@ known-miss: unproved: `io::ErrorKind` has no model

use std::io::{Error, ErrorKind, Result};

pub fn first(b: &[u8]) -> Result<u8> {
    if b.is_empty() {
        return Err(Error::new(ErrorKind::InvalidInput, "empty"));
    }
    Ok(unsafe { *b.get_unchecked(0) })
}
