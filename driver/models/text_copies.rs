//! Lets a proof see that bytes which were taken from a text one by one are that text.
//!
//! It follows a single byte, the *witness*. Its index is any at all, and no run depends on it. So bytes that are as
//! many as the text's, and have the witness at its index, have each other byte at its own too.

use crate::builtin;

struct Witness {
    /// Null once it has been read.
    address: *const u8,
    index: usize,
    /// That of its text.
    length: usize,
    value: Option<u8>,
}

/// All zeros while there is none.
static mut WITNESS: Witness =
    Witness { address: core::ptr::null(), index: 0, length: 0, value: None };

pub fn forget_witness() {
    if builtin::is_proof() {
        builtin::fill(&raw mut WITNESS, 0, 1)
    }
}

/// The first of the bytes that are left of a text.
pub fn read_first(rest: &[u8]) -> u8 {
    let byte = builtin::pass_on(rest.as_ptr());
    unsafe {
        if !builtin::is_proof() || builtin::is_punned::<str>() {
            return byte;
        }
        if WITNESS.length == 0 && builtin::is_followed_text(rest) {
            let (index, length) = (crate::guess::any_below(rest.len()), rest.len());
            let address = crate::ptr::step(rest.as_ptr(), index);
            WITNESS = Witness { address, index, length, value: None };
        }
        if WITNESS.address == rest.as_ptr() {
            (WITNESS.address, WITNESS.value) = (core::ptr::null(), Some(byte));
        }
    }
    byte
}

/// For a proof.
pub fn is_copy(bytes: &[u8]) -> bool {
    let Witness { index, length, value, .. } = builtin::read(&raw const WITNESS);
    forget_witness();
    value.is_some_and(|value| bytes.len() == length && bytes[index] == value)
}
