//! Formatting a `char` goes to the sink's own `write_char`, which has no bounds check.

use std::fmt::{self, Write};

struct Sink {
    bytes: Box<[u8; 1]>,
    used: usize,
}

impl Write for Sink {
    fn write_str(&mut self, _: &str) -> fmt::Result {
        Ok(())
    }

    fn write_char(&mut self, c: char) -> fmt::Result {
        «¦if self.used != 0 {
            return Err(fmt::Error);
        }»
        unsafe { *self.bytes.as_mut_ptr().add(self.used) = c as u8 }; //~ out-of-bounds
        self.used += 1;
        Ok(())
    }
}

pub fn render() -> usize {
    let mut sink = Sink { bytes: Box::new([0]), used: 0 };
    let letter = 'b';
    let _ = sink.write_char('a');
    let _ = write!(sink, "{letter}");
    sink.used
}
