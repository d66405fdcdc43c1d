//! What `fill_buf` lent is read after `consume`, which may free it.

use std::io::{BufRead, ErrorKind, Result};

pub fn next_byte<R: BufRead>(reader: &mut R) -> Result<Option<u8>> {
    let bytes = match reader.fill_buf() {
        Err(error) if matches!(error.kind(), ErrorKind::Interrupted) => return Ok(None),
        Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
        Ok([]) => return Ok(None),
        bytes => bytes?.as_ptr(),
    };
    «reader.consume(1);¦»
    Ok(Some(unsafe { *bytes })) //~ use-after-free
}
