//! Finds the functions in the source of the models, and says which of them no case has called.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{Delimiter, LineColumn, TokenStream, TokenTree};
use shapecheck_ir::{Body, Position, Program};

/// The files and the traits whose functions stand for none of std's.
const HELPER_FILES: [&str; 8] = [
    "borrows.rs",
    "builtin.rs",
    "guess.rs",
    "observe.rs",
    "opaque.rs",
    "receipts.rs",
    "stand_in.rs",
    "text_copies.rs",
];
const HELPER_TRAITS: [&str; 2] = ["Arbitrary", "Observe"];

/// A function as it is written. One in a macro stands for all its expansions.
struct Function {
    /// Such as `vec.rs Iterator for Drain::next`.
    name: String,
    start: Position,
    end: Position,
    needs_case: bool,
}

#[derive(Default)]
pub struct Models {
    functions: Vec<Function>,
    /// Spans name a model's file without its folder.
    by_file_name: BTreeMap<String, Vec<usize>>,
}

impl Models {
    pub fn read(folder: &Path) -> Models {
        let mut models = Models::default();
        models.add_folder(folder, "");
        models
    }

    fn add_folder(&mut self, folder: &Path, prefix: &str) {
        for entry in folder.read_dir().unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_name().unwrap().to_str().unwrap();
            if path.is_dir() {
                self.add_folder(&path, &format!("{prefix}{name}/"));
            } else if name.ends_with(".rs") && !HELPER_FILES.contains(&name) {
                let first = self.functions.len();
                let tokens = std::fs::read_to_string(&path).unwrap().parse().unwrap();
                self.add_items(tokens, &format!("{prefix}{name}"), &[]);
                let indices = first..self.functions.len();
                self.by_file_name.entry(name.into()).or_default().extend(indices);
            }
        }
    }

    /// `owner` has the words of the header of the impl or the trait that the tokens are in.
    fn add_items(&mut self, tokens: TokenStream, file: &str, owner: &[String]) {
        let (mut header, mut start, mut depth) = (Vec::<String>::new(), None, 0);
        let mut previous = ' ';
        for token in tokens {
            let position = position(token.span().start());
            let mark = if let TokenTree::Punct(it) = &token { it.as_char() } else { ' ' };
            match token {
                TokenTree::Ident(word) if depth == 0 => {
                    start.get_or_insert(position);
                    header.push(word.to_string());
                }
                TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                    let after = |word| header.iter().position(|it| it == word).map(|it| it + 1);
                    if let Some(name) = after("fn").and_then(|it| header.get(it)) {
                        let has = |word: &str| owner.iter().any(|it| it == word);
                        let is_public = header[0] == "pub" || has("for") || has("trait");
                        let words =
                            owner.iter().skip_while(|it| !["impl", "trait"].contains(&&***it));
                        let words = words.skip(1).take_while(|it| *it != "where");
                        let owner = Vec::from_iter(words.map(String::as_str)).join(" ");
                        self.functions.push(Function {
                            name: format!("{file} {owner}::{name}"),
                            start: start.unwrap(),
                            end: self::position(group.span().end()),
                            needs_case: is_public && !HELPER_TRAITS.into_iter().any(has),
                        });
                    } else {
                        let is_owner = after("impl").or(after("trait")).is_some();
                        self.add_items(
                            group.stream(),
                            file,
                            if is_owner { &header } else { owner },
                        );
                    }
                    (header, start, depth) = (Vec::new(), None, 0);
                }
                TokenTree::Group(group) => self.add_items(group.stream(), file, owner),
                _ if mark == ';' => (header, start, depth) = (Vec::new(), None, 0),
                _ if mark == '<' => depth += 1,
                _ if mark == '>' && depth > 0 && !"-=".contains(previous) => depth -= 1,
                _ => {}
            }
            previous = mark;
        }
    }

    /// The function that the body is an instance of. Its return lies at that one's closing brace,
    /// and if it never returns then its first span lies inside.
    pub fn written_as(&self, program: &Program, body: &Body) -> Option<usize> {
        let candidates = |span| {
            let span = &program.spans[span];
            let file = program.files[span.file].path.to_str();
            let indices = file.and_then(|file| self.by_file_name.get(file));
            indices.into_iter().flatten().map(move |&index| (index, &self.functions[index], span))
        };
        let spans = || body.blocks.values().flat_map(|block| candidates(block.span));
        let by_end = spans().find(|(_, it, span)| it.end == span.end);
        let inside = || spans().find(|(_, it, span)| it.start <= span.start && span.end <= it.end);
        by_end.or_else(inside).map(|found| found.0)
    }

    /// Each line of `excused` is a name and a reason, or else a comment. A name may end in `*`.
    pub fn complaints(&self, entered: &BTreeSet<usize>, excused: &str) -> Vec<String> {
        let lines = excused.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let patterns = Vec::from_iter(lines.map(|line| {
            line.split_once(" -- ").unwrap_or_else(|| panic!("`{line}` gives no reason")).0
        }));
        let matches = |pattern: &str, name: &str| {
            pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start))
        };
        let needed = || self.functions.iter().enumerate().filter(|it| it.1.needs_case);
        let missed = needed().filter(|it| !entered.contains(&it.0));
        let missed = Vec::from_iter(missed.map(|it| it.1));
        println!(
            "{} of {} functions are compared",
            needed().count() - missed.len(),
            needed().count()
        );

        let unexcused = missed.iter().filter(|it| !patterns.iter().any(|p| matches(p, &it.name)));
        let unused = patterns.iter().filter(|p| !missed.iter().any(|it| matches(p, &it.name)));
        unexcused
            .map(|it| format!("no case calls `{}`, on line {}", it.name, it.start.line))
            .chain(unused.map(|it| format!("`{it}` in not_compared.txt excuses nothing")))
            .collect()
    }
}

fn position(place: LineColumn) -> Position {
    Position { line: place.line as u32, column: place.column as u32 + 1 }
}

#[test]
fn a_model_with_no_case_is_named() {
    let mut models = Models::default();
    let source = "impl<T> Vec<T> { pub fn a() {} pub fn b() {} pub fn c() {} fn private() {} }
        impl<F: Fn() -> u8> Drop for Vec<F> { fn drop(&mut self) {} }";
    models.add_items(source.parse().unwrap(), "vec.rs", &[]);
    let excused = "vec.rs Vec::a -- Needless.\nvec.rs Vec::b -- It halts.";
    assert_eq!(
        models.complaints(&[0].into(), excused),
        [
            "no case calls `vec.rs Vec::c`, on line 1",
            "no case calls `vec.rs Drop for Vec::drop`, on line 2",
            "`vec.rs Vec::a` in not_compared.txt excuses nothing",
        ]
    );
}
