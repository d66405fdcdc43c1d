//! Recovers columns, which preprocessing loses.
//!
//! A line of the original file is a pattern: each token stands for itself, and each macro call for
//! any run of tokens. Matching the preprocessed line against it places every token.

use std::ops::Range;
use std::path::Path;

use rucc_base::Interner;
use rucc_lex::{PpToken, Punct, TokenFlags};
use rustc_hash::FxHashSet;
use shapecheck_ir::Position;

use crate::source_map::Macros;

/// Beyond this many steps a line is underlined whole.
const MATCH_BUDGET: usize = 200_000;

pub struct Original {
    text: Vec<u8>,
    pieces: Vec<Piece>,
}

/// A token, or a whole macro call.
struct Piece {
    bytes: Range<usize>,
    place: Range<Position>,
    is_macro: bool,
}

impl Original {
    pub fn read(path: &Path, macros: &Macros) -> Option<Original> {
        // A `#line` may name anything, such as a device that never ends.
        let mut text = path.is_file().then(|| std::fs::read(path).ok())??;
        if text.starts_with("\u{feff}".as_bytes()) {
            text.drain(..3);
        }
        let (mut tokens, _) =
            rucc_lex::tokenize(&text, 0, rucc_lex::Options::new(), &mut Interner::new());
        let mut in_directive = false;
        tokens.retain(|token| {
            if token.flags.has(TokenFlags::START_OF_LINE) {
                in_directive = token.punct() == Some(Punct::Hash);
            }
            !in_directive && !token.is_eof()
        });

        let mut cursor = Cursor { offset: 0, position: Position { line: 1, column: 1 } };
        let mut pieces = Vec::new();
        let mut rest = &tokens[..];
        while let Some(first) = rest.first() {
            let name = &text[first.span.lo as usize..first.span.hi as usize];
            let call = match macros.get(name) {
                Some(definition) if definition.takes_arguments => call_length(rest),
                Some(_) => Some(1),
                None => is_built_in_macro(name).then(|| call_length(rest).unwrap_or(1)),
            };
            let length = call.unwrap_or(1);
            let bytes = first.span.lo as usize..rest[length - 1].span.hi as usize;
            let place = cursor.advance(&text, bytes.start)..cursor.advance(&text, bytes.end);
            pieces.push(Piece { bytes, place, is_macro: call.is_some() });
            rest = &rest[length..];
        }
        Some(Original { text, pieces })
    }

    /// The place of each of the tokens that `line` was expanded to.
    pub fn align(&self, line: u32, tokens: &[&[u8]]) -> Vec<Range<Position>> {
        let start = self.pieces.partition_point(|piece| piece.place.start.line < line);
        let end = self.pieces.partition_point(|piece| piece.place.start.line <= line);
        let pieces = &self.pieces[start..end];
        let (Some(first), Some(last)) = (pieces.first(), pieces.last()) else { return Vec::new() };
        for balanced in [true, false] {
            let mut matcher = Matcher {
                text: &self.text,
                pieces,
                tokens,
                balanced,
                owners: vec![0; tokens.len()],
                tried: FxHashSet::default(),
                steps: 0,
            };
            if matcher.matches(0, 0) {
                return matcher.owners.iter().map(|&owner| pieces[owner].place.clone()).collect();
            }
        }
        vec![first.place.start..last.place.end; tokens.len()]
    }
}

/// The macros that `-dD` does not list.
fn is_built_in_macro(name: &[u8]) -> bool {
    ["__LINE__", "__FILE__", "__FILE_NAME__", "__COUNTER__", "__DATE__", "__TIME__", "_Pragma"]
        .iter()
        .any(|built_in| built_in.as_bytes() == name)
}

/// How many tokens a name and its parenthesised arguments take.
fn call_length(tokens: &[PpToken]) -> Option<usize> {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().skip(1) {
        match token.punct() {
            Some(Punct::LParen) => depth += 1,
            _ if depth == 0 => return None,
            Some(Punct::RParen) if depth == 1 => return Some(index + 1),
            Some(Punct::RParen) => depth -= 1,
            _ => continue,
        }
    }
    None
}

struct Cursor {
    offset: usize,
    position: Position,
}

impl Cursor {
    fn advance(&mut self, text: &[u8], offset: usize) -> Position {
        for character in String::from_utf8_lossy(&text[self.offset..offset]).chars() {
            self.position = match character {
                '\n' => Position { line: self.position.line + 1, column: 1 },
                _ => Position { column: self.position.column + 1, ..self.position },
            };
        }
        self.offset = offset;
        self.position
    }
}

struct Matcher<'a> {
    text: &'a [u8],
    pieces: &'a [Piece],
    tokens: &'a [&'a [u8]],
    /// Whether a macro must close every bracket that it opens, as nearly all do.
    balanced: bool,
    /// For each token, the piece that gave it.
    owners: Vec<usize>,
    tried: FxHashSet<(usize, usize)>,
    steps: usize,
}

impl Matcher<'_> {
    fn matches(&mut self, mut piece: usize, mut token: usize) -> bool {
        while let Some(literal) = self.pieces.get(piece).filter(|piece| !piece.is_macro) {
            if self.tokens.get(token) != Some(&&self.text[literal.bytes.clone()]) {
                return false;
            }
            self.owners[token] = piece;
            (piece, token) = (piece + 1, token + 1);
        }
        if piece == self.pieces.len() {
            return token == self.tokens.len();
        }
        if !self.tried.insert((piece, token)) {
            return false;
        }
        let mut depth = 0;
        for end in token..=self.tokens.len() {
            self.steps += 1;
            if self.steps > MATCH_BUDGET {
                return false;
            }
            if (depth == 0 || !self.balanced) && self.matches(piece + 1, end) {
                self.owners[token..end].fill(piece);
                return true;
            }
            depth += match self.tokens.get(end) {
                Some([b'(' | b'[' | b'{']) => 1,
                Some([b')' | b']' | b'}']) => -1,
                _ => 0,
            };
            if self.balanced && depth < 0 {
                return false;
            }
        }
        false
    }
}
