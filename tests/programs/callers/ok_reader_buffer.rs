//! A reader is lent bytes that were zeroed first.

use std::io::{Read, Result};

pub fn record<R: Read>(source: &mut R, size: u8) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(size as usize);
    unsafe { std::ptr::write_bytes(bytes.as_mut_ptr(), 0, size as usize« / 2¦») };
    unsafe { bytes.set_len(size as usize) };
    source.read_exact(&mut bytes)?; //~ uninit-read
    Ok(bytes)
}
