//! Sound: a function returns an `io::Error`.

use std::io::{Error, ErrorKind, Result};

pub fn first(b: &[u8]) -> Result<u8> {
    if «b.len() == 1¦b.is_empty()» {
        return Err(Error::new(ErrorKind::InvalidInput, "empty"));
    }
    Ok(unsafe { *b.get_unchecked(0) }) //~ out-of-bounds
}
