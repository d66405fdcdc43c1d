//! An exported macro hides `unsafe` and does no bounds check.
//@ known-miss: missed: an exported macro is checked only where it is used

#[macro_export]
macro_rules! array_at {
    ($slice:expr, $at:expr, $len:expr) => {{
        let slice: &[u8] = $slice;
        let at: usize = $at;
        «unsafe { &*(slice.as_ptr().add(at) as *const [u8; $len]) }¦<&[u8; $len]>::try_from(&slice[at..][..$len]).unwrap()» //~ out-of-bounds
    }};
}

pub fn first(bytes: &[u8]) -> Option<u8> {
    if bytes.is_empty() { None } else { Some(unsafe { *bytes.get_unchecked(0) }) }
}
