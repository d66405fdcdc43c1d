//! A reader is lent bytes that were never written.
//@ known-miss: missed: a caller's `Read` has no model

use std::io::{Read, Result};

pub fn record<R: Read>(source: &mut R, size: u8) -> Result<Vec<u8>> { //~ uninit-read
    let mut bytes = Vec::with_capacity(size as usize);
    unsafe { bytes.set_len(size as usize) };
    source.read_exact(&mut bytes)?; //~ uninit-read
    Ok(bytes)
}
