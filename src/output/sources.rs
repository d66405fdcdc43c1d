//! The user's files, for showing what a span covers.

use std::cell::RefCell;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use shapecheck_ir::{FileId, Position, Program, Span, SpanId};

pub struct Sources<'a> {
    pub program: &'a Program,
    pub root: &'a Path,
    texts: RefCell<FxHashMap<FileId, Rc<SourceText>>>,
}

impl<'a> Sources<'a> {
    pub fn new(program: &'a Program, root: &'a Path) -> Sources<'a> {
        Sources { program, root, texts: RefCell::default() }
    }

    pub fn span(&self, span: SpanId) -> Span {
        self.program.spans[span]
    }

    pub fn path(&self, file: FileId) -> String {
        let path = &self.program.files[file].path;
        path.strip_prefix(self.root).unwrap_or(path).to_string_lossy().into_owned()
    }

    pub fn function_name(&self, span: SpanId) -> Option<&'a str> {
        self.span(span).function.map(|function| &*self.program.source_functions[function].name)
    }

    /// Empty if the file cannot be read.
    pub fn text(&self, file: FileId) -> Rc<SourceText> {
        let read = || {
            let path = &self.program.files[file].path;
            let bytes =
                path.is_file().then(|| std::fs::read(path).ok()).flatten().unwrap_or_default();
            Rc::new(SourceText::new(&String::from_utf8_lossy(&bytes)))
        };
        self.texts.borrow_mut().entry(file).or_insert_with(read).clone()
    }
}

pub struct SourceText {
    /// Without a byte order mark.
    pub text: String,
    /// How many bytes of the file come before `text`.
    pub skipped: usize,
    line_starts: Vec<usize>,
}

impl SourceText {
    fn new(whole: &str) -> SourceText {
        let text = whole.strip_prefix('\u{feff}').unwrap_or(whole);
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1));
        SourceText {
            text: text.to_owned(),
            skipped: whole.len() - text.len(),
            line_starts: line_starts.filter(|&start| start < text.len()).collect(),
        }
    }

    /// Where a line starts, and its text without the line break.
    pub fn line(&self, number: u32) -> Option<(usize, &str)> {
        let start = *self.line_starts.get((number as usize).checked_sub(1)?)?;
        Some((start, self.text[start..].lines().next().unwrap_or_default()))
    }

    fn offset(&self, position: Position) -> Option<usize> {
        let (start, line) = self.line(position.line)?;
        let character = line.char_indices().nth(position.column.saturating_sub(1) as usize);
        Some(start + character.map_or(line.len(), |(offset, _)| offset))
    }

    pub fn range(&self, span: Span) -> Option<Range<usize>> {
        let start = self.offset(span.start)?;
        Some(start..self.offset(span.end).unwrap_or(start).max(start))
    }
}
