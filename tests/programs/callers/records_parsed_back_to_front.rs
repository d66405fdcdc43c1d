//! Each call writes its record once the deepest has made room for all. In the twin it makes too little.

include!("auxiliary/numbers.rs");

fn points(bytes: &[u8], out: &mut Vec<Point>, depth: usize) -> Result<usize, Error> {
    let (own, rest) = point(bytes)?;
    if rest.len() <= depth {
        out.reserve_exact(depth«¦ + 1»);
        unsafe { out.as_mut_ptr().add(depth).write(own) }; //~ out-of-bounds|null-deref
        return Ok(depth + 1);
    }
    if depth + 1 == 20 {
        return Err(Error(Problem::TooMany));
    }
    let count = points(bytes, out, depth + 1)?;
    unsafe { out.as_mut_ptr().add(depth).write(own) };
    Ok(count)
}

pub fn parse(bytes: &[u8]) -> Result<Vec<Point>, Error> {
    let mut all = Vec::new();
    let count = points(bytes, &mut all, 0)?;
    unsafe { all.set_len(count) };
    Ok(all)
}
