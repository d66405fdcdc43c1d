//! Reads the lifetimes in the signature that rustc prints beside a call.
//!
//! Those that the call chooses have names. All others are erased, and may be the same.

use super::is_word_letter;

/// The inputs that are references whose lifetime is nowhere else in the signature, which is given
/// from after its `fn(`. For `&'a str, &'b str) -> &'a str` that is the second.
pub(super) fn brief_borrows(signature: &str) -> Vec<usize> {
    let is_brief = |&(_, start): &(usize, usize)| {
        let (before, input) = signature.split_at(start);
        let Some(after) = input.strip_prefix('&') else { return false };
        match lifetimes(after).next().filter(|_| after.starts_with('\'')) {
            Some("static") => false,
            Some(name) => lifetimes(signature).filter(|other| *other == name).count() == 1,
            None => !has_erased_lifetime(before) && !has_erased_lifetime(after),
        }
    };
    input_starts(signature)
        .into_iter()
        .enumerate()
        .filter(is_brief)
        .map(|(input, _)| input)
        .collect()
}

fn input_starts(signature: &str) -> Vec<usize> {
    let (mut starts, mut depth) = (vec![0], 0);
    for (at, letter) in signature.char_indices() {
        match letter {
            '(' | '[' | '<' | '{' => depth += 1,
            '>' if signature[..at].ends_with('-') => {}
            ')' | ']' | '>' | '}' if depth == 0 => break,
            ')' | ']' | '>' | '}' => depth -= 1,
            ' ' if depth == 0 && signature[..at].ends_with(',') => starts.push(at + 1),
            _ => {}
        }
    }
    starts
}

fn lifetimes(text: &str) -> impl Iterator<Item = &str> {
    text.split('\'').skip(1).filter_map(|rest| rest.split(|it| !is_word_letter(it)).next())
}

/// An associated type may stand for one that has such a lifetime.
fn has_erased_lifetime(text: &str) -> bool {
    text.split('&').skip(1).any(|rest| !rest.starts_with('\''))
        || lifetimes(text).any(|name| name == "_")
        || text.contains(" as ")
}

#[cfg(test)]
mod tests {
    use super::brief_borrows;

    #[test]
    fn finds_the_references_that_end_with_the_call() {
        let cases: [(&str, &[usize]); 7] = [
            ("&'a str, &'b str) -> &'a str {", &[1]),
            ("&'a str, &str) -> &'a str {", &[1]),
            ("&'a str, &str) -> Split<'a, &str> {", &[]),
            ("&'a mut Split<'_, char>) -> Option<<Split<'_, char> as Iterator>::Item> {", &[0]),
            ("(u8, fn(u8) -> u8), &'a [u8; 2]) {", &[1]),
            ("&'static str) {", &[]),
            (") -> &'static str {", &[]),
        ];
        for (signature, brief) in cases {
            assert_eq!(brief_borrows(signature), brief, "{signature}");
        }
    }
}
