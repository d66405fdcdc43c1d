//! Sound: a function returns a `Box<dyn Error>`.

pub fn first(b: &[u8]) -> Result<u8, Box<dyn std::error::Error>> {
    if b.«len() == 1¦is_empty()» {
        return Err("empty".into());
    }
    Ok(unsafe { *b.get_unchecked(0) }) //~ out-of-bounds
}
