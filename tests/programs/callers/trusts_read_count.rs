//! The count that `Read::read` returns is trusted.
//@ known-miss: missed: a caller's `Read` has no model

use std::io::{self, Read};

pub fn read_some<R: Read>(reader: &mut R) -> io::Result<Vec<u8>> {
    let mut buf = vec![0u8; 16];
    let n = reader.read(&mut buf)?;
    unsafe { buf.set_len(n) }; //~ out-of-bounds
    Ok(buf)
}
