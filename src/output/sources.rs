//! The user's files, for showing what a place covers.

use std::cell::RefCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::results::{Place, Position, Results};

pub struct Sources<'a> {
    pub results: &'a Results,
    texts: RefCell<FxHashMap<PathBuf, Rc<SourceText>>>,
}

impl<'a> Sources<'a> {
    pub fn new(results: &'a Results) -> Sources<'a> {
        Sources { results, texts: RefCell::default() }
    }

    /// Empty if the file cannot be read.
    pub fn text(&self, path: &Path) -> Rc<SourceText> {
        let read = || {
            let bytes =
                path.is_file().then(|| std::fs::read(path).ok()).flatten().unwrap_or_default();
            Rc::new(SourceText::new(&bytes))
        };
        self.texts.borrow_mut().entry(path.to_owned()).or_insert_with(read).clone()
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
    /// Compilers take bytes that are not text in a comment or a string, so those are no error here.
    fn new(bytes: &[u8]) -> SourceText {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1));
        SourceText {
            text: text.to_string(),
            skipped: encoding_rs::Encoding::for_bom(bytes).map_or(0, |(_, length)| length),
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

    pub fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset).max(1);
        let start = self.line_starts.get(line - 1).copied().unwrap_or(0);
        Position { line: line as u32, column: self.text[start..offset].chars().count() as u32 + 1 }
    }

    pub fn range(&self, place: &Place) -> Option<Range<usize>> {
        let start = self.offset(place.start)?;
        Some(start..self.offset(place.end).unwrap_or(start).max(start))
    }
}
