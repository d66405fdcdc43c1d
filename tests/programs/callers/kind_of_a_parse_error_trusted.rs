//! The parser only passes its errors on, but each kind that it can give must be in their invariant.

include!("auxiliary/numbers.rs");

pub fn parse(bytes: &[u8]) -> Result<Line, Error> {
    let (line, rest) = line(bytes)?;
    if rest.is_empty() { Ok(line) } else { Err(Error(Problem::Rest(rest.len()))) }
}

pub fn code(error: &Error) -> u8 {
    let index = match error.0 {
        Problem::Reserved(_) => «2¦1»,
        _ => 0,
    };
    unsafe { *[7u8, 8].as_ptr().add(index) } //~ out-of-bounds
}
