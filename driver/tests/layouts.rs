//! Sizes and offsets must be those that `-Zprint-type-sizes` gives.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::process::Command;

use shapecheck_ir::{Program, Terminator, TypeKind};

mod support;

/// By the name of a type: its size, and the offset of each field that has a size.
type Layouts = BTreeMap<String, (u64, BTreeSet<(String, u64)>)>;

const LEAVES: &[&str] = &[
    "u8",
    "u16",
    "u32",
    "u64",
    "u128",
    "i8",
    "f32",
    "f64",
    "bool",
    "char",
    "()",
    "[u8; 3]",
    "[u16; 0]",
    "[bool; 2]",
    "&'static u8",
    "&'static str",
    "&'static dyn Send",
    "*const u8",
    "*mut [u8]",
    "fn()",
    "std::convert::Infallible",
    "std::cmp::Ordering",
    "std::num::NonZeroU16",
    "std::cell::Cell<bool>",
    "std::mem::MaybeUninit<char>",
    "Box<u8>",
    "Box<[u8]>",
    "Vec<u8>",
    "String",
];

#[test]
fn random_types_are_laid_out_as_rustc_does() {
    let (mut random, mut source) = (fastrand::Rng::with_seed(1), String::new());
    // Nothing that holds an aligned type may be packed, and no union may hold what needs a drop.
    let mut types: Vec<String> = LEAVES.iter().map(|&it| it.into()).collect();
    for index in 0..600 {
        let (variants, mut body) = (random.usize(0..7), String::new());
        let mut fields = |variant: usize, most: usize, wrap: &str| {
            let field = |position| {
                let known = if random.bool() { LEAVES.len() } else { types.len().min(200) };
                let (one, other) =
                    (&types[random.usize(..known)], LEAVES[random.usize(..LEAVES.len())]);
                let ty = match random.usize(..8) {
                    0 => format!("Option<{one}>"),
                    1 => format!("Result<{one}, {other}>"),
                    2 => format!("({one}, {other})"),
                    _ => one.clone(),
                };
                format!("f{variant}_{position}: {wrap}<{ty}>,")
            };
            (0..most).map(field).collect::<String>()
        };
        let (repr, keyword) = match (variants, index % 8) {
            (0, 0) => ("C", "union"),
            (0, _) => ("Rust", "union"),
            (1..=2, 0) => ("C", "struct"),
            (1..=2, 1) if index < 200 - LEAVES.len() => ("packed(2)", "struct"),
            (1..=2, 2) if index > 200 => ("align(32)", "struct"),
            (1..=2, _) => ("Rust", "struct"),
            (_, 0) => ("C", "enum"),
            (_, 1) => ("u16", "enum"),
            _ => ("Rust", "enum"),
        };
        match keyword {
            "union" => body = fields(0, 2, "std::mem::ManuallyDrop"),
            "struct" => body = fields(0, index % 5 + 1, "Same"),
            _ => (2..variants).for_each(|variant| {
                write!(body, "V{variant} {{ {} }},", fields(variant, (index / variant) % 3, "Same"))
                    .unwrap()
            }),
        }
        writeln!(source, "#[repr({repr})] pub {keyword} L{index} {{ {body} }}").unwrap();
        writeln!(source, "{}", uses(index, &[format!("L{index}")])).unwrap();
        types.push(format!("L{index}"));
    }
    assert!(compare("random", &format!("type Same<T> = T;\n{source}")).1 >= 600);
}

#[test]
fn a_model_has_the_size_the_alignment_and_the_niche_of_the_real_type() {
    let (mut source, mut types) = (String::new(), BTreeSet::new());
    for line in include_str!("../models/matched_layouts.txt").lines() {
        for argument in ["()", "u8", "bool", "u64", "u128", "Box<u8>"] {
            let (name, arguments) = line.split_at(line.find('<').unwrap_or(line.len()));
            let arguments = arguments
                .replace('T', argument)
                .replace('I', &format!("std::iter::Once<{argument}>"));
            let is_unsized = ["CStr", "OsStr", "Path"].iter().any(|it| name.ends_with(it));
            types.insert(format!(
                "{}std::{name}{arguments}",
                if is_unsized { "&'static " } else { "" }
            ));
        }
    }
    for (index, ty) in types.iter().enumerate() {
        writeln!(source, "#[repr(C)] pub struct L{index} {{ before: u8, value: {ty} }}").unwrap();
        writeln!(source, "pub enum L{index}Two {{ A {{ value: {ty} }}, B }}").unwrap();
        writeln!(source, "pub enum L{index}Four {{ A {{ value: {ty} }}, B, C, D }}").unwrap();
        let names = ["", "Two", "Four"].map(|suffix| format!("L{index}{suffix}"));
        writeln!(source, "{}", uses(index, &names)).unwrap();
    }
    let (program, count) = compare("models", &source);
    assert!(count > 500);
    assert_eq!(refusals(&program), Vec::<String>::new());
}

#[test]
fn no_proof_uses_the_size_of_a_model_that_lacks_the_real_one() {
    let types = [
        "std::path::PathBuf".into(),
        "(u8, std::collections::hash_map::Iter<'static, u8, u8>)".into(),
    ];
    let source: String = types.chunks(1).enumerate().map(|(index, ty)| uses(index, ty)).collect();
    assert_eq!(refusals(&support::lower(&support::folder("unmatched"), &source)).len(), 2);
}

fn uses(index: usize, types: &[String]) -> String {
    let sizes: Vec<_> = types.iter().map(|ty| format!("std::mem::size_of::<{ty}>()")).collect();
    format!("#[no_mangle] pub fn size_{index}() -> usize {{ {} }}", sizes.join(" ^ "))
}

fn refusals(program: &Program) -> Vec<String> {
    let bodies = program.functions.values().filter_map(|function| function.body.as_ref());
    let reasons =
        bodies.flat_map(|body| body.blocks.values()).filter_map(|block| match &block.terminator {
            Terminator::Unsupported(reason) => Some(reason.to_string()),
            _ => None,
        });
    reasons.collect()
}

/// Of the types whose names start with `L`. Gives their number.
fn compare(name: &str, source: &str) -> (Program, usize) {
    let folder = support::folder(name);
    let program = support::lower(&folder, source);
    let output = Command::new("rustc")
        .args(["--edition=2021", "-Awarnings", "--crate-type=lib", "-Zprint-type-sizes", "lib.rs"])
        .env("RUSTC_BOOTSTRAP", "1")
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let (real, mut ours) = (parse(&String::from_utf8(output.stdout).unwrap()), Layouts::new());
    for ty in program.types.values() {
        let fields = if let TypeKind::Record(fields) = &ty.kind { &fields[..] } else { &[] };
        let fields = fields.iter().filter(|field| &*field.name != "discriminant");
        ours.insert(
            ty.name.to_string(),
            (ty.size, fields.map(|it| (it.name.to_string(), it.offset)).collect()),
        );
    }
    let differences = real.iter().filter_map(|(name, real)| {
        // A scalar has no fields in the IR.
        let is_same = ours
            .get(name)
            .is_some_and(|ours| ours == real || ours.0 == real.0 && ours.1.is_empty());
        let declaration = source.lines().find(|line| line.contains(&format!(" {name} {{")))?;
        (!is_same).then(|| format!("{declaration}\n  rustc {real:?}, we {:?}\n", ours.get(name)))
    });
    let differences: String = differences.collect();
    assert!(differences.is_empty(), "{differences}");
    (program, real.len())
}

/// A field with no offset follows what was printed before it.
fn parse(text: &str) -> Layouts {
    let (mut layouts, mut name, mut start, mut offset) = (Layouts::new(), "", 0, 0);
    for line in text.lines().map(|line| line.trim_start_matches("print-type-size").trim()) {
        let number = |after: &str| -> Option<u64> {
            line.split_once(after)?.1.split(' ').next()?.parse().ok()
        };
        let quoted = line.split('`').nth(1).unwrap_or("");
        match line.split([' ', ':']).next().unwrap() {
            "type" => {
                (name, start, offset) = (quoted, 0, 0);
                if name.starts_with('L') {
                    layouts.insert(name.into(), (number("`: ").unwrap(), BTreeSet::new()));
                }
            }
            "discriminant" => start = number(": ").unwrap(),
            "variant" => offset = start,
            "padding" => offset += number(": ").unwrap(),
            "field" => {
                let (at, size) = (number("offset: ").unwrap_or(offset), number("`: ").unwrap());
                if let Some(layout) = layouts.get_mut(name).filter(|_| size > 0) {
                    layout.1.insert((quoted[1..].into(), at));
                }
                offset = at + size;
            }
            _ => {}
        }
    }
    layouts
}
