//! Measures how deeply expressions and types nest, in `-Zunpretty=hir,identified`.
//!
//! rustc takes cubic time to print their tree, so a crate that nests too deeply is refused first.

/// Each `else if`, and each link in a chain of operators or methods, is a level.
const DEEPEST: usize = 256;
/// Numbers that are spelt as types weigh more, and take minutes.
const HEAVIEST_TYPES: usize = 500_000;

/// The types of a crate that the user selected are worth any wait.
pub fn check(pretty: &str, is_selected: bool) -> Result<(), String> {
    if is_too_deep(pretty) {
        Err(format!(
            "an expression nests or chains beyond the limit of {DEEPEST} levels; split it up"
        ))
    } else if !is_selected && weight_of_types(pretty) > HEAVIEST_TYPES {
        Err("its types nest too deeply to be read in time".into())
    } else {
        Ok(())
    }
}

/// Sums, over each list of type arguments, the square of the number of lists around it.
fn weight_of_types(pretty: &str) -> usize {
    let (mut weight, mut depth) = (0usize, 0usize);
    for pair in pretty.as_bytes().windows(2) {
        match pair {
            [name, b'<'] if name.is_ascii_alphanumeric() => {
                weight = weight.saturating_add(depth.saturating_mul(depth));
                depth += 1;
            }
            [_, b'>'] => depth = depth.saturating_sub(1),
            [_, b';' | b'{' | b'"'] => depth = 0,
            _ => {}
        }
    }
    weight
}

/// There every expression is in parentheses, except one that follows an `else`.
fn is_too_deep(pretty: &str) -> bool {
    // The depth outside each open parenthesis.
    let (mut open, mut depth) = (Vec::new(), 0);
    let mut rest = pretty;
    while let Some(first) = rest.chars().next() {
        match first {
            '(' => {
                open.push(depth);
                depth += 1;
            }
            ')' => depth = open.pop().unwrap_or(0),
            'e' if rest.starts_with("else") && rest[4..].trim_start().starts_with("if ") => {
                depth += 1;
            }
            _ => {}
        }
        if depth > DEEPEST {
            return true;
        }
        rest = after_comment_or_literal(rest).unwrap_or(&rest[first.len_utf8()..]);
    }
    false
}

fn after_comment_or_literal(text: &str) -> Option<&str> {
    let after = |text, end: &str| str::split_once(text, end).map_or("", |(_, rest)| rest);
    match text.as_bytes() {
        [b'/', b'/', ..] => Some(after(text, "\n")),
        [b'/', b'*', ..] => Some(after(text, "*/")),
        [b'\'', b'\\', escaped, ..] if escaped.is_ascii() => Some(after(&text[3..], "'")),
        [b'\'', letter, b'\'', ..] if letter.is_ascii() => Some(&text[3..]),
        [b'r', b'#' | b'"', ..] => {
            let (hashes, rest) = text[1..].split_at(text[1..].find(|letter| letter != '#')?);
            Some(after(rest.strip_prefix('"')?, &format!("\"{hashes}")))
        }
        [b'"', ..] => {
            let mut is_escaped = false;
            let end = text[1..].find(|letter| {
                let ends = letter == '"' && !is_escaped;
                is_escaped = letter == '\\' && !is_escaped;
                ends
            });
            Some(end.map_or("", |end| &text[end + 2..]))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_dependency_is_refused_for_its_types() {
        let alias = |depth| format!("type A = {}u8{};", "Box<".repeat(depth), ">".repeat(depth));
        assert!(check(&alias(3).repeat(10_000), false).is_ok());
        assert!(check(&alias(64).repeat(10), false).is_err());
        assert!(check(&alias(64).repeat(10), true).is_ok());
    }

    #[test]
    fn only_code_counts() {
        let quoted = r##"("(\"(") ('(') ('\'') (r#""("#) ('"') /* ( */ // (
            (if (a) {} else if (b) {})"##;
        assert!(!is_too_deep(&quoted.repeat(DEEPEST + 1)));
        assert!(is_too_deep(&"(".repeat(DEEPEST + 1)));
        assert!(is_too_deep(&format!("(if {})", "(a) {} else\n if ".repeat(DEEPEST))));
    }
}
