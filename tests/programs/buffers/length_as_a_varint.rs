//! A block starts with the length of its body, in digits of seven bits. The twin leaves no room for the last digit.

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};

pub struct Packed(*mut u8);

fn count_digits(length: usize) -> usize {
    let bits = (usize::BITS - length.leading_zeros()) as usize;
    (bits + «0¦6») / 7
}

fn layout(length: usize) -> Layout {
    Layout::from_size_align(count_digits(length) + length, 2).unwrap()
}

impl Packed {
    pub fn new(text: &str) -> Option<Packed> {
        let mut length = 0;
        while matches!(text.as_bytes().get(length), Some(b'a'..=b'z')) {
            length += 1;
        }
        if length < 2 || length >= 1 << 56 {
            return None;
        }
        let block = unsafe { alloc(layout(length)) };
        if block.is_null() {
            handle_alloc_error(layout(length))
        }
        let (mut cursor, mut rest) = (block, length);
        while rest > 0 {
            unsafe { cursor.write(rest as u8 | 0x80) };
            (cursor, rest) = (unsafe { cursor.add(1) }, rest >> 7);
        }
        unsafe { std::ptr::copy_nonoverlapping(text.as_ptr(), cursor, length) }; //~ out-of-bounds
        Some(Packed(block))
    }

    fn length(&self) -> usize {
        let (mut cursor, mut length, mut shift) = (self.0, 0, 0);
        loop {
            let byte = unsafe { *cursor };
            if byte < 0x80 {
                return length;
            }
            length += ((byte & 0x7f) as usize) << shift;
            (cursor, shift) = (unsafe { cursor.add(1) }, shift + 7);
        }
    }

    pub fn as_str(&self) -> &str {
        let length = self.length();
        unsafe {
            let body = std::slice::from_raw_parts(self.0.add(count_digits(length)), length);
            std::str::from_utf8_unchecked(body)
        }
    }
}

impl Drop for Packed {
    fn drop(&mut self) {
        unsafe { dealloc(self.0, layout(self.length())) }
    }
}
