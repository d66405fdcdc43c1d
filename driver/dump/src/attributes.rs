//! Finds the attributes that matter in `-Zunpretty=hir,identified`, since the tree has none.
//!
//! There an attribute comes before its item, and the item's path in a comment inside or after it.

use std::fmt::Write as _;

use crate::DefPath;

/// Releases of rustc print an attribute either as it was written or as they parsed it.
const KEPT: &[&str] = &[
    "NoMangle",
    "no_mangle",
    "LinkName",
    "link_name",
    "ExportName",
    "export_name",
    "RustcTestMarker",
    "rustc_test_marker",
    "RustcMain",
    "rustc_main",
    "RustcStdInternalSymbol",
    "rustc_std_internal_symbol",
    "MacroExport",
    "macro_export",
    "NonExhaustive",
    "non_exhaustive",
    "Repr",
    "repr",
];

/// Gives a line `KEYWORD PATH ATTRIBUTE`, with tabs between, for each attribute that matters.
pub fn extract(pretty: &str) -> String {
    let mut output = String::new();
    for (start, _) in pretty.match_indices("#[") {
        let starts_line = pretty[..start].trim_end_matches(' ').ends_with(['\n', '/', '{']);
        let (attribute, rest) = split_attribute(&pretty[start..]);
        let attribute = attribute.split_whitespace().collect::<Vec<_>>().join(" ");
        if (starts_line || start == 0)
            && words(&attribute).next().is_some_and(|name| KEPT.contains(&name))
            && let Some((keyword, path)) = item_after(rest)
        {
            _ = writeln!(output, "{keyword}\t{path}\t{attribute}");
        }
    }
    output
}

/// An attribute's name, and then the words of its arguments.
pub fn words(attribute: &str) -> impl Iterator<Item = &str> {
    let words = attribute.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| !matches!(*word, "" | "attr" | "unsafe"))
}

/// Splits after the bracket that closes the attribute with which `text` starts.
fn split_attribute(text: &str) -> (&str, &str) {
    let (mut depth, mut in_string, mut escaped) = (0, false, false);
    for (index, byte) in text.bytes().enumerate().take(1 << 16) {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b'[' if !in_string => depth += 1,
            b']' if !in_string && depth == 1 => return text.split_at(index + 1),
            b']' if !in_string => depth -= 1,
            _ => {}
        }
    }
    ("", "")
}

/// The keyword and the path of the item that comes next, after any other attributes.
fn item_after(mut text: &str) -> Option<(&str, String)> {
    loop {
        text = text.trim_start();
        text = match text.get(..2)? {
            "#[" => split_attribute(text).1,
            "//" => text.split_once('\n')?.1,
            "/*" => text.split_once("*/")?.1,
            _ => break,
        };
    }
    let mut words = text.split([' ', '\n', '(', '<', ':', ';']).filter(|word| !word.is_empty());
    let mut keyword = None;
    let name = loop {
        match words.next()? {
            word @ ("struct" | "enum" | "union" | "fn" | "static" | "const" | "macro_rules!") => {
                keyword = Some(word)
            }
            "unsafe" | "extern" | "async" | "mut" => {}
            word if word.starts_with('"') || word == "safe" && keyword.is_none() => {}
            word => break word.trim_start_matches("r#"),
        }
    };
    let keyword = keyword?;
    // A foreign item has no comment of its own, so the next is that of its block.
    text.match_indices("HirId(DefId(").find_map(|(start, _)| {
        let def = &text[start + "HirId(".len()..];
        let path = DefPath::parse(&def[..=def.find(')')?])?.path;
        let last = path.rsplit("::").next()?;
        if last.starts_with("{extern#") {
            Some((keyword, format!("{path}::{name}")))
        } else {
            (last.split('#').next() == Some(name)).then(|| (keyword, path.to_owned()))
        }
    })
}
