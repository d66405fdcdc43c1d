//! An iterator of `&str` lends its line buffer, which the next call replaces.
//@ known-miss: UNSOUND: a returned `&str` is never read

pub struct Words<'a> {
    input: &'a [bool],
    line: String,
}

impl<'a> Words<'a> {
    pub fn new(input: &'a [bool]) -> Self {
        Words { input, line: String::new() }
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> { //~ use-after-free
        let (first, rest) = self.input.split_first()?;
        self.input = rest;
        self.line = String::from(if *first { "yes" } else { "no" });
        Some(unsafe { &*(self.line.as_str() as *const str) }) //~ use-after-free
    }
}
