//! Digits from a table are ASCII, and so they are text. The twin's table ends in half a character.

use std::mem::MaybeUninit;

static DIGITS: [u8; 10] = *«b"012345678\xc3"¦b"0123456789"»;

fn write(mut number: u32, buffer: &mut [MaybeUninit<u8>]) -> &str {
    let mut start = buffer.len();
    loop {
        start -= 1;
        buffer[start].write(DIGITS[number as usize % 10]);
        number /= 10;
        if number == 0 {
            break;
        }
    }
    let digits = &buffer[start..];
    unsafe {
        let digits = std::slice::from_raw_parts(digits.as_ptr().cast(), digits.len());
        std::str::from_utf8_unchecked(digits) //~ invalid-value
    }
}

pub fn short_length(number: u8) -> usize {
    write(number.into(), &mut [MaybeUninit::uninit(); 3]).len()
}

pub fn long_length(number: u32) -> usize {
    write(number, &mut [MaybeUninit::uninit(); 10]).len()
}
