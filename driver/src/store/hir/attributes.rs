//! Reads the attributes that [`shapecheck_dump::attributes`] has kept.

use rustc_hash::FxHashMap;
use shapecheck_dump::attributes::words;

use crate::model::{Repr, Ty, TyKind};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    pub repr: Repr,
    pub no_mangle: bool,
    /// From `link_name` or `export_name`.
    pub symbol: Option<String>,
    /// Whether it is the description of a test, which has the test's name.
    pub describes_test: bool,
    /// Whether rustc made it up: the `main` that runs the tests, or a shim for the global allocator.
    pub is_generated: bool,
    pub exports_macro: bool,
    pub is_non_exhaustive: bool,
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
    fn add(&mut self, attribute: &str) {
        let mut words = words(attribute).peekable();
        match words.next() {
            Some("NoMangle" | "no_mangle") => self.no_mangle = true,
            Some("LinkName" | "link_name" | "ExportName" | "export_name") => {
                // A leading `\x01` tells LLVM not to mangle the name.
                let name = attribute.split('"').nth(1);
                self.symbol = name.map(|name| name.trim_start_matches("\\u{1}").to_owned());
            }
            Some("RustcTestMarker" | "rustc_test_marker") => self.describes_test = true,
            Some(
                "RustcMain" | "rustc_main" | "RustcStdInternalSymbol" | "rustc_std_internal_symbol",
            ) => self.is_generated = true,
            Some("MacroExport" | "macro_export") => self.exports_macro = true,
            Some("NonExhaustive" | "non_exhaustive") => self.is_non_exhaustive = true,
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::IntTy;

    #[test]
    fn attributes_reach_their_items_past_comments_and_other_attributes() {
        let lines = shapecheck_dump::attributes::extract(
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
