//! `Path`, as the bytes that it is. Its methods go by their signatures.

#[repr(transparent)]
pub struct Path {
    bytes: [u8],
}
