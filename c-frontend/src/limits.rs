//! The limits on a preprocessed file, beyond which it is not read. They lie far above real code, and
//! keep the recursion of the parser and of lowering within the stack.

/// SQLite's amalgamation has 4 MiB.
pub const LARGEST_TEXT: usize = 128 << 20;
/// Counts the brackets that are open, and the operators and `else`s that are chained within each.
const DEEPEST: usize = 20_000;

/// Why the text is not read, if it is beyond a limit.
pub fn exceeded(text: &[u8]) -> Option<String> {
    if text.len() > LARGEST_TEXT {
        return Some(format!(
            "it is over the limit of {} MiB when preprocessed",
            LARGEST_TEXT >> 20
        ));
    }
    is_too_deep(text).then(|| format!("it nests or chains beyond the limit of {DEEPEST} levels"))
}

fn is_too_deep(text: &[u8]) -> bool {
    // For each open bracket, the depth and the commas outside it. Commas only chain where they end in
    // a `;` or a `)`, unlike those of an initialiser or an enum.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let (mut depth, mut commas, mut previous) = (0, 0, b';');
    let mut rest = text;
    while let [byte, after @ ..] = rest {
        let floor = open.last().map_or(0, |&(outer, _)| outer + 1);
        rest = after;
        // A statement goes on after its `;` or `}` only with an `else`.
        let has_ended = previous == b';' || previous == b'}' && byte.is_ascii_alphabetic();
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' => continue,
            b'#' => {
                rest = &rest[rest.iter().position(|&it| it == b'\n').unwrap_or(rest.len())..];
                continue;
            }
            b'e' if has_ended && rest.starts_with(b"lse") => depth += 1,
            _ if has_ended => depth = floor,
            _ => {}
        }
        match byte {
            b'"' | b'\'' => rest = after_literal(rest, *byte),
            b';' | b')' | b']' if depth + commas > DEEPEST => return true,
            b'(' | b'[' | b'{' => {
                open.push((depth, commas));
                (depth, commas) = (depth + 1, 0);
            }
            b')' | b']' | b'}' => {
                (depth, commas) = open.pop().unwrap_or_default();
                // A cast, a call or a subscript is a link of a chain.
                depth += usize::from(*byte != b'}');
            }
            b',' => (depth, commas) = (floor, commas + 1),
            b';' => commas = 0,
            b'_' => {}
            _ if byte.is_ascii_punctuation() => depth += 1,
            _ => {}
        }
        previous = *byte;
        if depth > DEEPEST {
            return true;
        }
    }
    false
}

fn after_literal(mut text: &[u8], quote: u8) -> &[u8] {
    loop {
        text = match text {
            [b'\\', _, rest @ ..] => rest,
            [byte, rest @ ..] if *byte != quote && *byte != b'\n' => rest,
            _ => return text.get(1..).unwrap_or_default(),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_code_is_within_the_limit_and_deep_code_is_not() {
        let within = |start: &str, part: &str, end: &str| {
            !is_too_deep(format!("{start}{}{end}", part.repeat(DEEPEST + 1)).as_bytes())
        };
        for (start, part) in [
            ("int a[] = {", "-1, {-2, 3}, "),
            ("enum e {", "A = 1, "),
            ("", "void f(void) {} "),
            ("void f(void) {", "a = b; if (a) { b; } else c; "),
            ("char *s = \"", "(\\\""),
        ] {
            assert!(within(start, part, "};"), "{part}");
        }
        for part in ["(", "!", "a + ", "a, ", "(int)", "if (a) b; else ", "if (a) { b; } else "] {
            assert!(!within("void f(void) {", part, ";"), "{part}");
        }
    }
}
