//! A record is made of values that are only passed on. The twin puts one in both of its fields.

include!("auxiliary/numbers.rs");

pub fn parse(bytes: &[u8]) -> Result<Line, Error> {
    let (Line { from, to }, _) = line(bytes)?;
    let from = std::mem::ManuallyDrop::new(from);
    let first = unsafe { std::ptr::read(&*from) };
    Ok(Line { from: first, to: «unsafe { std::ptr::read(&*from) }¦to» })
}
