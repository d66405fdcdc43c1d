//! Maps places in preprocessed text back to the files that it came from.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::path::{Path, PathBuf};

use rucc_diag::Span;
use rustc_hash::FxHashMap;
use shapecheck_ir::Position;

use crate::columns::Original;
use crate::compiler::absolute;

pub type Macros = FxHashMap<Box<[u8]>, Macro>;

pub struct Macro {
    pub takes_arguments: bool,
    /// Its text, if the compiler defines it.
    pub predefined: String,
}

pub struct File {
    pub path: PathBuf,
    pub is_system: bool,
    original: OnceCell<Option<Original>>,
}

/// A line of preprocessed text. Several in a row may come from one line of a file.
#[derive(Clone, Copy)]
struct Line {
    offset: u32,
    file: usize,
    number: u32,
}

pub struct SourceMap {
    /// Without directives, other than pragmas.
    pub text: Vec<u8>,
    pub macros: Macros,
    pub files: Vec<File>,
    /// Where each token of the text lies.
    pub tokens: Vec<Span>,
    lines: Vec<Line>,
    /// The original places of the tokens of a line, by the index of its first token.
    aligned: RefCell<FxHashMap<usize, Vec<Range<Position>>>>,
}

impl SourceMap {
    /// Reads the output of `cc -E -dD` for `main`.
    pub fn new(preprocessed: &[u8], directory: &Path, main: PathBuf) -> SourceMap {
        let mut map = SourceMap {
            text: Vec::new(),
            macros: Macros::default(),
            files: vec![File { path: main, is_system: false, original: OnceCell::new() }],
            tokens: Vec::new(),
            lines: Vec::new(),
            aligned: RefCell::default(),
        };
        let mut files_by_name = FxHashMap::default();
        let (mut file, mut number, mut is_built_in) = (0, 1u32, false);
        for line in preprocessed.split(|&byte| byte == b'\n') {
            if let Some(marker) = Marker::parse(line) {
                is_built_in = marker.name.starts_with(b"<");
                file = *files_by_name.entry(marker.name).or_insert_with(|| {
                    let path = absolute(directory, Path::new(&unescape(marker.name)));
                    map.add_file(path, marker.is_system)
                });
                number = marker.number;
                continue;
            }
            if let Some(definition) = line.strip_prefix(b"#define ") {
                map.define(definition, is_built_in);
            } else if !line.is_empty() && (line[0] != b'#' || line.starts_with(b"#pragma")) {
                map.lines.push(Line { offset: map.text.len() as u32, file, number });
                map.text.extend_from_slice(line);
                map.text.push(b'\n');
            }
            number = number.saturating_add(1);
        }
        map
    }

    /// Only the first marker of a file counts: later ones also flag the text of system macros.
    fn add_file(&mut self, path: PathBuf, is_system: bool) -> usize {
        self.files.iter().position(|file| file.path == path).unwrap_or_else(|| {
            self.files.push(File { path, is_system, original: OnceCell::new() });
            self.files.len() - 1
        })
    }

    fn define(&mut self, definition: &[u8], is_built_in: bool) {
        let length = definition.iter().position(|byte| b" (\r".contains(byte));
        let (name, rest) = definition.split_at(length.unwrap_or(definition.len()));
        let predefined = match is_built_in {
            true => String::from_utf8_lossy(rest).trim().to_owned(),
            false => String::new(),
        };
        let takes_arguments = rest.starts_with(b"(");
        self.macros.entry(name.into()).or_insert(Macro { takes_arguments, predefined });
    }

    fn line_index(&self, offset: u32) -> usize {
        self.lines.partition_point(|line| line.offset <= offset).saturating_sub(1)
    }

    /// The index of the file that the text at `offset` came from, and its line there.
    pub fn line_of(&self, offset: u32) -> (usize, u32) {
        self.lines.get(self.line_index(offset)).map_or((0, 1), |line| (line.file, line.number))
    }

    /// The exact place of a span, in the file that it starts in.
    pub fn locate(&self, span: Span) -> Range<Position> {
        let last = span.hi.saturating_sub(1).max(span.lo);
        let first = self.locate_token(span.lo);
        match self.line_of(last).0 == self.line_of(span.lo).0 {
            true => first.start..self.locate_token(last).end.max(first.end),
            false => first,
        }
    }

    fn locate_token(&self, offset: u32) -> Range<Position> {
        let (file, line) = self.line_of(offset);
        let same_line = |other: &&Line| (other.file, other.number) == (file, line);
        let (before, after) = self.lines.split_at(self.line_index(offset));
        let start = before.len() - before.iter().rev().take_while(same_line).count();
        let end = before.len() + after.iter().take_while(same_line).count();
        let token_at = |index: usize| match self.lines.get(index) {
            Some(line) => self.tokens.partition_point(|token| token.lo < line.offset),
            None => self.tokens.len(),
        };
        let first_token = token_at(start);
        let tokens = &self.tokens[first_token..token_at(end)];
        let file = &self.files[file];
        let original = file.original.get_or_init(|| Original::read(&file.path, &self.macros));
        let mut aligned = self.aligned.borrow_mut();
        let places = aligned.entry(first_token).or_insert_with(|| {
            let spell = |token: &Span| &self.text[token.lo as usize..token.hi as usize];
            let spellings: Vec<_> = tokens.iter().map(spell).collect();
            original.as_ref().map(|original| original.align(line, &spellings)).unwrap_or_default()
        });
        let index = tokens.partition_point(|token| token.lo <= offset).saturating_sub(1);
        places.get(index).cloned().unwrap_or_else(|| start_of_line(line))
    }

    pub fn files_read(&self) -> Vec<PathBuf> {
        let paths = self.files.iter().map(|file| &file.path);
        paths.filter(|path| path.is_file()).cloned().collect()
    }
}

pub fn start_of_line(line: u32) -> Range<Position> {
    let line = line.max(1);
    Position { line, column: 1 }..Position { line, column: 2 }
}

/// `# NUMBER "NAME" FLAGS`.
struct Marker<'a> {
    number: u32,
    name: &'a [u8],
    is_system: bool,
}

impl<'a> Marker<'a> {
    fn parse(line: &'a [u8]) -> Option<Marker<'a>> {
        let line = line.strip_prefix(b"# ")?;
        let open = line.iter().position(|&byte| byte == b'"')?;
        let close = line.iter().rposition(|&byte| byte == b'"')?;
        Some(Marker {
            number: std::str::from_utf8(&line[..open]).ok()?.trim().parse().ok()?,
            name: line.get(open + 1..close)?,
            is_system: line[close..].contains(&b'3'),
        })
    }
}

fn unescape(mut name: &[u8]) -> String {
    let mut bytes = Vec::new();
    loop {
        let (byte, rest) = match name {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', rest @ ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), rest)
            }
            [b'\\', byte, rest @ ..] | [byte, rest @ ..] => (*byte, rest),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        name = rest;
    }
}
