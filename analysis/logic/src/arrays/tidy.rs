//! Keeps the runs of an array few, and each window to one element.
//!
//! Guarantees a state that includes the old one: only parts of numbers are forgotten.

use super::{Fill, Piece, Run};
use crate::{Expr, Grammar, State, Var};

/// A table with more numbers than this is not worth a window for each.
const MOST_NUMBERS: u64 = 16;

impl State {
    pub fn tidy_array(&mut self, var: Var, grammar: &Grammar) {
        let Some(block) = self.block(var).filter(|block| block.is_live() && block.is_array())
        else {
            return;
        };
        // Each piece, and how far into an element it starts.
        let mut pieces: Vec<(Piece, u64)> = Vec::new();
        let mut position = Expr::default();
        for piece in block.pieces() {
            let phase = position.phase(piece.run.stride).unwrap_or(0);
            let is_fields = matches!(piece.run.fill, Fill::Fields(_));
            position = if is_fields { Expr::default() } else { position.plus(&piece.run.length) };
            match (pieces.last_mut(), piece.run.fill) {
                (Some((last, _)), Fill::Window) if phase > 0 && last.run.fill == Fill::Window => {
                    last.append(piece)
                }
                _ => pieces.push((piece, phase)),
            }
        }
        let mut tidy: Vec<Piece> = Vec::new();
        for (piece, phase) in pieces {
            for piece in self.chop(piece, phase, grammar) {
                self.push_piece(&mut tidy, piece);
            }
        }
        if grammar.detail.text {
            self.gather_characters(&mut tidy);
        }
        self.edit_pieces(var, |pieces| *pieces = tidy);
        if let Some(block) = self.block_mut(var).filter(|block| block.areas().is_empty()) {
            block.runs.clear();
        }
    }

    /// An array keeps one run, however short it is.
    fn push_piece(&self, pieces: &mut Vec<Piece>, piece: Piece) {
        // Junk after a header that is no whole number of elements is the header's padding.
        if let [.., header, gap] = &pieces[..]
            && matches!(
                (header.run.fill, gap.run.fill, piece.run.fill),
                (Fill::Fields(_), Fill::Junk, Fill::Elements(_))
            )
            && gap
                .run
                .length
                .as_constant()
                .is_some_and(|it| it > 0 && it % i128::from(piece.run.stride) != 0)
            && let Some(gap) = pieces.pop()
            && let Some(header) = pieces.last_mut()
        {
            header.append(gap);
        }
        let Some(last) = pieces.last_mut() else { return pieces.push(piece) };
        let is_empty = |run: &Run| self.numbers.range(&run.length).hi <= 0;
        let has_elements = matches!(piece.run.fill, Fill::Elements(_));
        match (last.run.fill, piece.run.fill) {
            (Fill::Fields(_), Fill::Fields(_)) => last.append(piece),
            (Fill::Fields(_), _) | (_, Fill::Fields(_)) => pieces.push(piece),
            _ if is_empty(&piece.run) => {}
            _ if is_empty(&last.run) => *last = piece,
            (old, new)
                if old == new
                    // Junk that was moved out of may yet need its bound, and text the start of a character.
                    && !matches!(old, Fill::Window | Fill::Junk | Fill::Text)
                    && (!has_elements || last.run.stride == piece.run.stride) =>
            {
                last.run.length = last.run.length.plus(&piece.run.length)
            }
            _ => pieces.push(piece),
        }
    }

    /// Cuts a window into elements, and those that are all alike into runs.
    fn chop(&mut self, whole: Piece, phase: u64, grammar: &Grammar) -> Vec<Piece> {
        let Some(width) = whole.run.width().filter(|_| whole.run.fill == Fill::Window) else {
            return vec![whole];
        };
        let stride = whole.run.stride;
        if whole.run.is_witness() && width == stride {
            return vec![whole];
        }
        let is_bulk = width > if stride == 1 { 1 } else { MOST_NUMBERS * stride };
        let (mut parts, mut start) = (Vec::new(), 0);
        while start < width {
            let run = |fill: Fill, end: u64| {
                let length = (end - start) / stride * stride;
                let is_whole = length > 0 && (start + phase).is_multiple_of(stride);
                is_whole.then(|| Run::new(fill, i128::from(length).into(), stride))
            };
            let alike = match whole.cells.iter().find(|cell| cell.end() > start) {
                None => run(Fill::Junk, width),
                Some(cell) if cell.offset > start => run(Fill::Junk, cell.offset),
                Some(cell) if cell.value.is_zero() => run(Fill::Zero, cell.end()),
                Some(cell) if stride == 1 && self.is_ascii_word(&cell.value) => {
                    run(Fill::Ascii, cell.end())
                }
                Some(cell) if cell.size > stride.max(16) => run(Fill::Data, cell.end()),
                Some(_) => None,
            };
            if let Some(run) = alike {
                start += run.length.constant as u64;
                parts.push(run.into());
                continue;
            }
            let mut end = ((start + phase + 1).next_multiple_of(stride) - phase).min(width);
            let pointers = whole.cells.iter().filter(|cell| self.address_in(&cell.value).is_some());
            let mut has_pointer = false;
            for cell in pointers.filter(|cell| cell.end() > start) {
                if cell.offset < end {
                    (end, has_pointer) = (end.max(cell.end()), true);
                }
            }
            let mut part = self.part_of(&whole, start, end);
            let fill = self.plain_fill(&part, grammar);
            let may_spell = grammar.detail.text && fill == Fill::NonZero && width <= MOST_NUMBERS;
            if fill == Fill::Zero || is_bulk && !has_pointer && fill != Fill::Junk && !may_spell {
                part = Run { fill, ..part.run }.into();
            }
            parts.push(part);
            start = end;
        }
        parts
    }
}
