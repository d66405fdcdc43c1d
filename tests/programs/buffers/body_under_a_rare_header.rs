//! Only a count that is given in full can be odd, and only a body in halves then has a cell too few.

pub trait Source {
    fn byte(&mut self) -> Option<u8>;
}

pub fn decode(source: &mut impl Source) -> Option<u32> {
    let mut next = || source.byte();
    if u16::from_be_bytes([next()?, next()?]) != 0xc3a5 {
        return None;
    }
    let count = match next()? >> 4 {
        0 => 64,
        9 => usize::from(next()?),
        code => 128 * usize::from(code),
    };
    if u16::from_le_bytes([next()?, next()?]) != 0x7e81 {
        return None;
    }
    let parts = if next()? & 0x30 == 0x20 { 2 } else { 1 };
    let mut cells: Vec<u8> = Vec::with_capacity(count);
    for _ in 0..count / parts * parts {
        cells.push(next()?);
    }
    let last = «count¦cells.len()».checked_sub(1)?;
    Some(unsafe { *cells.get_unchecked(last) }.into()) //~ out-of-bounds
}
