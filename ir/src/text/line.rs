//! Reads the tokens of one line of IR text.

use std::fmt;

use super::words::is_word_char;
use crate::Text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    pub line: u32,
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ParseError {}

pub type Result<T> = std::result::Result<T, ParseError>;

/// What is left of a line. Commas count as white space, and `//` starts a comment.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: u32,
    rest: &'a str,
}

impl<'a> Line<'a> {
    pub fn new(number: u32, text: &'a str) -> Line<'a> {
        let mut line = Line { number, rest: text };
        line.advance(0);
        line
    }

    fn advance(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start_matches(|c: char| c.is_whitespace() || c == ',');
        if self.rest.starts_with("//") {
            self.rest = "";
        }
    }

    pub fn error<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(ParseError { line: self.number, message: message.into() })
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        match self.rest {
            "" => self.error(format!("expected {what} before the end of the line")),
            rest => self.error(format!("expected {what}, found `{rest}`")),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// Whether nothing is left but, perhaps, a span.
    pub fn is_done(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with('!')
    }

    pub fn end(&self) -> Result<()> {
        if self.is_empty() { Ok(()) } else { self.expected("the end of the line") }
    }

    fn peek_word(&self) -> &'a str {
        &self.rest[..self.rest.find(|c| !is_word_char(c)).unwrap_or(self.rest.len())]
    }

    pub fn at_number(&self) -> bool {
        self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '-')
    }

    /// Takes a keyword or a piece of punctuation, if it comes next.
    pub fn eat(&mut self, token: &str) -> bool {
        let found = match token.starts_with(is_word_char) {
            true => self.peek_word() == token,
            false => self.rest.starts_with(token),
        };
        if found {
            self.advance(token.len());
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    /// Parses what follows `token`, if that comes next.
    pub fn after<T>(
        &mut self,
        token: &str,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        if self.eat(token) { parse(self).map(Some) } else { Ok(None) }
    }

    pub fn word(&mut self) -> Result<&'a str> {
        let word = self.peek_word();
        if word.is_empty() {
            return self.expected("a name");
        }
        self.advance(word.len());
        Ok(word)
    }

    pub fn number<T: TryFrom<u128>>(&mut self) -> Result<T> {
        let word = self.peek_word();
        let value = match word.strip_prefix("0x") {
            Some(digits) => u128::from_str_radix(digits, 16),
            None => word.parse(),
        };
        let Some(value) = value.ok().and_then(|value| T::try_from(value).ok()) else {
            return self.expected("a number in range");
        };
        self.advance(word.len());
        Ok(value)
    }

    /// `+N`, `-N`, or nothing for zero.
    pub fn offset(&mut self) -> Result<i64> {
        if self.eat("-") {
            return Ok((self.number::<u64>()? as i64).wrapping_neg());
        }
        Ok(self.after("+", Line::number::<u64>)?.unwrap_or(0) as i64)
    }

    /// The number of an id such as `span12`.
    pub fn id(&mut self, prefix: &str) -> Result<u32> {
        let word = self.peek_word();
        match word.strip_prefix(prefix).and_then(|digits| digits.parse().ok()) {
            Some(number) if number != u32::MAX => {
                self.advance(word.len());
                Ok(number)
            }
            _ => self.expected(&format!("an id such as `{prefix}0`")),
        }
    }

    pub fn optional_string(&mut self) -> Result<Option<Text>> {
        if self.rest.starts_with('"') { self.string().map(Some) } else { Ok(None) }
    }

    pub fn string(&mut self) -> Result<Text> {
        let Some(inner) = self.rest.strip_prefix('"') else { return self.expected("a string") };
        let mut text = String::new();
        let mut characters = inner.char_indices();
        while let Some((index, character)) = characters.next() {
            match character {
                '"' => {
                    self.advance(index + 2);
                    return Ok(text.into());
                }
                '\\' => match characters.next() {
                    Some((_, 'n')) => text.push('\n'),
                    Some((_, 'r')) => text.push('\r'),
                    Some((_, escaped @ ('"' | '\\'))) => text.push(escaped),
                    Some((_, 'u')) if let Some(escaped) = code_point(&mut characters) => {
                        text.push(escaped)
                    }
                    _ => return self.error("unknown escape in a string"),
                },
                _ => text.push(character),
            }
        }
        self.error("a string is not closed")
    }

    /// What follows `@`: a name, and a number that tells namesakes apart.
    pub fn label(&mut self) -> Result<(Text, Option<u32>)> {
        let name = match self.optional_string()? {
            Some(name) => name,
            None => self.word()?.into(),
        };
        Ok((name, self.after("#", Line::number)?))
    }
}

/// The `{1b}` of `\u{1b}`, which is how the command shows a character that a terminal would obey.
fn code_point(characters: &mut std::str::CharIndices) -> Option<char> {
    let digits: String = characters.map(|it| it.1).take_while(|&it| it != '}').collect();
    char::from_u32(u32::from_str_radix(digits.strip_prefix('{')?, 16).ok()?)
}
