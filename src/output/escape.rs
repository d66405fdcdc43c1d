//! Keeps text from the checked code, its file names and its compilers from acting on whatever shows
//! it. A terminal obeys control characters, bidirectional marks reorder what a reviewer reads, and
//! CI systems obey commands in their logs.

use std::fmt::Write;

/// GitHub Actions, Azure Pipelines and TeamCity look for these and a `[` anywhere in a line.
const COMMAND_PREFIXES: [&str; 3] = ["##", "##vso", "##teamcity"];

/// For text that must stay on one line.
pub fn line(text: &str) -> String {
    escape(text, &['\t'])
}

/// For text whose line breaks are meant.
pub fn lines(text: &str) -> String {
    escape(&text.replace("\r\n", "\n"), &['\t', '\n'])
}

/// For text with our own colours. Its other parts must be free of ESC already.
pub(super) fn styled(text: &str) -> String {
    escape(text, &['\t', '\n', '\u{1b}'])
}

/// For serialised JSON, which reads back the same. All that this changes can only be in a string.
pub fn json(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        if character != '\n' && is_control(character) || opens_command(text, at) {
            _ = write!(escaped, "\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Whether a character moves the cursor, breaks the line or changes the direction of the text.
pub fn is_control(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        )
}

fn escape(text: &str, kept: &[char]) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut starts_line = true;
    for (at, character) in text.char_indices() {
        // GitHub Actions takes `::` for a command even after white space or invisible characters.
        // No command's name starts with a colon, so the `:::` before a second file's name is safe.
        let name = text[at..].strip_prefix("::").filter(|_| starts_line);
        let is_command = name.is_some_and(|it| !it.starts_with(':')) || opens_command(text, at);
        if is_command || is_control(character) && !kept.contains(&character) {
            escaped.extend(character.escape_unicode());
        } else {
            escaped.push(character);
        }
        starts_line = character == '\n' || starts_line && !character.is_ascii_graphic();
    }
    escaped
}

fn opens_command(text: &str, at: usize) -> bool {
    text[at..].starts_with('[') && COMMAND_PREFIXES.iter().any(|it| text[..at].ends_with(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_would_be_obeyed_is_escaped() {
        for (text, expected) in [
            ("é `a::b`\t#[c] d##e[0]", "é `a::b`\t#[c] d##e[0]"),
            ("a\u{1b}[2J\r\u{9b}\u{202e}", r"a\u{1b}[2J\u{d}\u{9b}\u{202e}"),
            ("a\r\n::error::b", "a\n\\u{3a}:error::b"),
            (" \t\u{a0}::error::b", " \t\u{a0}\\u{3a}:error::b"),
            ("  ::: a.rs:1:2", "  ::: a.rs:1:2"),
            ("a ###[error] ##vso[b]", r"a ###\u{5b}error] ##vso\u{5b}b]"),
        ] {
            assert_eq!(lines(text), expected);
            assert_eq!(lines(expected), expected);
        }
        assert_eq!(line("a\nb"), r"a\u{a}b");
    }

    #[test]
    fn json_reads_back_the_same() {
        let value = serde_json::json!({"##[": ["\\##[\u{1b}\u{7f}\u{9b}\u{202e}\n"]});
        let text = json(&format!("{value:#}"));
        assert!(text.is_ascii() && !text.contains("##[") && !text.contains('\u{7f}'), "{text}");
        assert_eq!(serde_json::from_str::<serde_json::Value>(&text).unwrap(), value);
    }
}
