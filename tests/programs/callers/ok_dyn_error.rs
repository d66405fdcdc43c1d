//! Sound: a function returns a `Box<dyn Error>`.
//@ known-miss: unproved: what a caller does with a `dyn Error` is not modelled

pub fn first(b: &[u8]) -> Result<u8, Box<dyn std::error::Error>> {
    if b.is_empty() {
        return Err("empty".into());
    }
    Ok(unsafe { *b.get_unchecked(0) })
}
