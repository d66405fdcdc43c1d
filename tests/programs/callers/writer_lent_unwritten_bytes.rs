//! A caller's writers read what they are lent.
//@ every-marker

use std::{fmt, io};

fn byte() -> Vec<u8> {
    let mut bytes = «Vec::with_capacity(1)¦vec![b'a']»;
    unsafe { bytes.set_len(1) };
    bytes
}

pub fn send(writer: &mut dyn io::Write) -> io::Result<()> {
    writeln!(writer, "{}", 1)?;
    writer.write_all(&byte()) //~ uninit-read
}

pub fn show<W: fmt::Write>(mut writer: W) -> fmt::Result {
    writer.write_str(unsafe { std::str::from_utf8_unchecked(&byte()) }) //~ uninit-read
}
