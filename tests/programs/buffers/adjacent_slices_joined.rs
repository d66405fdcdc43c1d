//! Two slices that touch are joined, though they may be of different allocations, and one may end
//! sooner.
//@ known-miss: confirmed-elsewhere: only empty slices touch in a run, and their address counts as null

pub fn join<'a>(left: &'a [u8], right: &[u8]) -> Option<&'a [u8]> {
    if left.as_ptr_range().end != right.as_ptr() {
        return None;
    }
    Some(unsafe { std::slice::from_raw_parts(left.as_ptr(), left.len() + right.len() + 1) }) //~ out-of-bounds
}
