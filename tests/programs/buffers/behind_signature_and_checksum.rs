//! A record has a masked signature and a checksum. The twin trusts the index that follows them.

pub trait Source {
    fn byte(&mut self) -> Option<u8>;
}

pub fn look_up(source: &mut impl Source) -> Option<u8> {
    let signature = u16::from(source.byte()?) << 8 | u16::from(source.byte()?);
    if signature & 0xfff0 != 0xc9a0 {
        return None;
    }
    let (kind, serial) = (source.byte()?, source.byte()?);
    if kind >> 4 != 7 || source.byte()? != kind.wrapping_mul(37) ^ serial ^ 0x5a {
        return None;
    }
    let (table, index) = ([1, 2, 3, 4], usize::from(source.byte()?));
    if index «>¦>=» table.len() {
        return None;
    }
    Some(unsafe { *table.get_unchecked(index) }) //~ out-of-bounds
}
