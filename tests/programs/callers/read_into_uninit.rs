//! An uninitialised buffer is lent to the caller's `Read`.

use std::io::{self, Read};

pub fn read_frame<R: Read>(reader: &mut R, len: usize) -> io::Result<Vec<u8>> {
    let mut buf = «Vec::with_capacity(len)¦vec![0; len]»;
    unsafe { buf.set_len(len) };
    reader.read_exact(&mut buf)?; //~ uninit-read
    Ok(buf)
}
