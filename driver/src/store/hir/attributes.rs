//! Finds the attributes that matter in `-Zunpretty=hir,identified`, since the tree has none.
//!
//! There an attribute comes before its item, and the item's path in a comment inside or after it.

use std::fmt::Write as _;

use rustc_hash::FxHashMap;

use super::DefPath;
use crate::model::{Repr, Ty, TyKind};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    pub repr: Repr,
    pub no_mangle: bool,
    /// From `link_name` or `export_name`.
    pub symbol: Option<String>,
    /// Whether it is the description of a test, which has the test's name.
    pub describes_test: bool,
    /// Whether it is the `main` that runs the tests.
    pub runs_tests: bool,
}

/// Gives a line `KEYWORD PATH ATTRIBUTE`, with tabs between, for each attribute that matters.
pub fn attributes(pretty: &str) -> String {
    let mut output = String::new();
    for (start, _) in pretty.match_indices("#[") {
        let starts_line = pretty[..start].trim_end_matches(' ').ends_with(['\n', '/', '{']);
        let (attribute, rest) = split_attribute(&pretty[start..]);
        let attribute = attribute.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut effect = Attributes::default();
        effect.add(&attribute);
        if (starts_line || start == 0)
            && effect != Attributes::default()
            && let Some((keyword, path)) = item_after(rest)
        {
            _ = writeln!(output, "{keyword}\t{path}\t{attribute}");
        }
    }
    output
}

/// By path, and by whether the item is a type.
pub fn read_attributes(lines: &str) -> FxHashMap<(&str, bool), Attributes> {
    let mut all = FxHashMap::<_, Attributes>::default();
    for line in lines.lines() {
        if let [keyword, path, attribute] = line.splitn(3, '\t').collect::<Vec<_>>()[..] {
            let is_type = matches!(keyword, "struct" | "enum" | "union");
            all.entry((path, is_type)).or_default().add(attribute);
        }
    }
    all
}

impl Attributes {
    /// Releases of rustc print an attribute either as it was written or as they parsed it.
    fn add(&mut self, attribute: &str) {
        let mut words = attribute
            .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .filter(|word| !matches!(*word, "" | "attr" | "unsafe"))
            .peekable();
        match words.next() {
            Some("NoMangle" | "no_mangle") => self.no_mangle = true,
            Some("LinkName" | "link_name" | "ExportName" | "export_name") => {
                // A leading `\x01` tells LLVM not to mangle the name.
                let name = attribute.split('"').nth(1);
                self.symbol = name.map(|name| name.trim_start_matches("\\u{1}").to_owned());
            }
            Some("RustcTestMarker" | "rustc_test_marker") => self.describes_test = true,
            Some("RustcMain" | "rustc_main") => self.runs_tests = true,
            Some("Repr" | "repr") => {
                while let Some(word) = words.next() {
                    let mut bytes = || {
                        words.next_if_eq(&"Align");
                        words.next_if(|word| word.parse::<u64>().is_ok())?.parse::<u64>().ok()
                    };
                    match word.trim_start_matches("Repr").to_lowercase().as_str() {
                        "c" => self.repr.c = true,
                        "transparent" => self.repr.transparent = true,
                        "simd" => self.repr.simd = true,
                        "align" => self.repr.align = self.repr.align.max(bytes()),
                        "packed" => self.repr.packed = bytes().or(Some(1)),
                        other => {
                            if let Some(TyKind::Int(int)) =
                                Ty::primitive(other).as_ref().map(Ty::kind)
                            {
                                self.repr.int = Some(*int);
                            }
                        }
                    }
                }
            }
            _ => {}
        }
    }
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
            word @ ("struct" | "enum" | "union" | "fn" | "static" | "const") => {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::IntTy;

    #[test]
    fn attributes_reach_their_items_past_comments_and_other_attributes() {
        let lines = attributes(
            "#[attr = Repr {reprs: [ReprC,\nReprPacked(Align(2 bytes))]}]\n/// struct Other\n\
             #[doc = \"]\"]\nstruct A { x: u8 } /* hir_id: HirId(DefId(0:1 ~ t[ab]::m::A).0) */\n\
             #[repr(u8, align(4))]\nenum B {} /* hir_id: HirId(DefId(0:2 ~ t[ab]::B#1).0) */\n\
             extern \"C\" {\n    #[attr = LinkName {name: \"real\"}]\n    unsafe fn f();\n\
             } /* hir_id: HirId(DefId(0:3 ~ t[ab]::{extern#0}).0) */",
        );
        let all = read_attributes(&lines);
        assert_eq!(all[&("m::A", true)].repr, Repr { c: true, packed: Some(2), ..Repr::default() });
        let int = Some(IntTy { signed: false, size: Some(1) });
        assert_eq!(all[&("B#1", true)].repr, Repr { int, align: Some(4), ..Repr::default() });
        assert_eq!(all[&("{extern#0}::f", false)].symbol.as_deref(), Some("real"));
    }
}
