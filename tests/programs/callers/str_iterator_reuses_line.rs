//! An iterator of `&str` lends its line buffer, which the next call replaces.

pub struct Words<'a> {
    input: &'a [u8],
    line: String,
}

impl<'a> Words<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        Words { input, line: String::new() }
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> { //~ use-after-free
        let (first, rest) = self.input.split_first()?;
        self.input = rest;
        let word = if *first > 0 { "yes" } else { "no" };
        «self.line = String::from(word);¦»
        Some(unsafe { &*(«self.line.as_str()¦word» as *const str) }) //~ use-after-free
    }
}
