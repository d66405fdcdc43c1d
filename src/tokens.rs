//! Splits Rust or C just far enough to find its comments, and where a statement or an item ends.

use std::ops::Range;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Comment,
    /// A string or a character.
    Literal,
    Word,
    Punctuation,
}

pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

pub fn is_rust(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "rs")
}

pub fn split(source: &str, is_rust: bool) -> Vec<Token<'_>> {
    let has_shebang = source.strip_prefix("#!").is_some_and(|it| !it.trim_start().starts_with('['));
    let code_start = if has_shebang { source.find('\n').unwrap_or(source.len()) } else { 0 };
    let (mut tokens, mut start) = (Vec::new(), code_start);
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        let (kind, length) = match first {
            _ if first.is_whitespace() => {
                start += first.len_utf8();
                continue;
            }
            '/' if rest.starts_with("//") => (Kind::Comment, rest.find('\n').unwrap_or(rest.len())),
            '/' if rest.starts_with("/*") => (Kind::Comment, block_comment(rest, is_rust)),
            '"' => (Kind::Literal, quoted(rest, is_rust)),
            '\'' if !is_rust || is_character(rest) => (Kind::Literal, quoted(rest, false)),
            _ if is_rust && let Some(length) = raw_string(rest) => (Kind::Literal, length),
            _ if is_word(first) => (Kind::Word, rest.find(|it| !is_word(it)).unwrap_or(rest.len())),
            _ if rest.starts_with("=>") => (Kind::Punctuation, 2),
            _ => (Kind::Punctuation, first.len_utf8()),
        };
        tokens.push(Token { kind, text: &rest[..length], start });
        start += length;
    }
    tokens
}

/// The bytes of the statement, block or item that `tokens` start with.
pub fn extent(tokens: &[Token]) -> Option<Range<usize>> {
    let mut code = tokens.iter().filter(|token| token.kind != Kind::Comment).peekable();
    let start = code.peek()?.start;
    let (mut end, mut depth, mut is_arm) = (start, 0, false);
    while let Some(token) = code.next() {
        match token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" if depth == 0 => break,
            ")" | "]" | "}" => depth -= 1,
            _ => is_arm |= depth == 0 && token.text == "=>",
        }
        end = token.range().end;
        let goes_on = code.peek().is_some_and(|next| matches!(next.text, "else" | "." | "="));
        if depth == 0
            && !goes_on
            && (matches!(token.text, ";" | "}") || is_arm && token.text == ",")
        {
            break;
        }
    }
    Some(start..end)
}

/// Where the braces that `tokens` start with end.
pub fn closing(tokens: &[Token]) -> usize {
    let mut depth = 0;
    let end = tokens.iter().find(|token| {
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        depth == 0
    });
    end.or(tokens.last()).map_or(0, |token| token.range().end)
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// As opposed to a lifetime.
fn is_character(text: &str) -> bool {
    text[1..].starts_with('\\') || text.chars().nth(2) == Some('\'')
}

fn block_comment(text: &str, nests: bool) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < text.len() {
        match &text.as_bytes()[at..] {
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            [b'/', b'*', ..] if nests => (at, depth) = (at + 2, depth + 1),
            _ => at += 1,
        }
    }
    at
}

fn quoted(text: &str, may_span_lines: bool) -> usize {
    let (quote, mut at) = (text.as_bytes()[0], 1);
    while let Some(&byte) = text.as_bytes().get(at) {
        match byte {
            b'\\' => at += 2,
            b'\n' if !may_span_lines => return at,
            _ if byte == quote => return at + 1,
            _ => at += 1,
        }
    }
    text.len()
}

fn raw_string(text: &str) -> Option<usize> {
    let hashes = text.strip_prefix(['b', 'c']).unwrap_or(text).strip_prefix('r')?;
    let inside = hashes.trim_start_matches('#').strip_prefix('"')?;
    let close = format!("\"{}", &hashes[..hashes.len() - inside.len() - 1]);
    Some(inside.find(&close).map_or(text.len(), |at| text.len() - inside.len() + at + close.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_hide_comments_and_brackets() {
        let source = r##"f::<'a>("\"//", r#""/*"#, '"', '{'); /* a /* b */ é */ // c"##;
        let tokens = split(source, true);
        let comments = tokens.iter().filter(|it| it.kind == Kind::Comment).map(|it| it.text);
        assert_eq!(comments.collect::<Vec<_>>(), ["/* a /* b */ é */", "// c"]);
        assert!(source[extent(&tokens).unwrap()].ends_with("'{');"));
    }

    #[test]
    fn an_extent_is_one_statement_or_item() {
        for (source, expected) in [
            ("for (;;) { a; } b;", "for (;;) { a; }"),
            ("if (a) b; else { c; } d;", "if (a) b; else { c; }"),
            ("#[inline] fn f<A, B>() {} fn g() {}", "#[inline] fn f<A, B>() {}"),
            ("A => *p, B => *q,", "A => *p,"),
            ("*p } next;", "*p"),
        ] {
            assert_eq!(&source[extent(&split(source, true)).unwrap()], expected);
        }
    }
}
