//! The count that `Read::read` returns is trusted.

use std::io::{self, Read};

pub fn read_some<R: Read>(reader: &mut R) -> io::Result<Vec<u8>> {
    let mut buf = vec![0u8; 16];
    let n = reader.read(&mut buf)?;
    unsafe { buf.set_len(n«¦.min(16)») }; //~ out-of-bounds
    Ok(buf)
}
