//! A digit is formatted into a local array and returned as a `&str`.

pub fn digit<'a>(n: u8) -> &'a str { //~ use-after-scope
    let buf = «[b'0' + n % 10]¦&b"0123456789"[n as usize % 10..]»;
    unsafe { std::str::from_utf8_unchecked(std::slice::from_raw_parts(buf.as_ptr(), 1)) } //~ use-after-scope
}
