//! A reader is lent bytes that were never written.

use std::io::{Read, Result};

pub fn record<R: Read>(source: &mut R, size: u8) -> Result<Vec<u8>> { //~ uninit-read
    let mut bytes = Vec::with_capacity(size as usize);
    «¦bytes.resize(size as usize, 0);»
    unsafe { bytes.set_len(size as usize) };
    source.read_exact(&mut bytes)?; //~ uninit-read
    Ok(bytes)
}
