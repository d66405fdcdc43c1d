//! Sound: what `Vec::capacity` reports is checked before the spare room is written. The twin never
//! reserves any.

pub fn push_fast(out: &mut Vec<u8>, byte: u8) {
    if out.len() == out.capacity() {
        out.reserve(«0¦1»);
    }
    unsafe {
        out.as_mut_ptr().add(out.len()).write(byte); //~ out-of-bounds|null-deref
        out.set_len(out.len() + 1)
    }
}
