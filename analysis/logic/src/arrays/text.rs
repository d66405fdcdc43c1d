//! Runs that are UTF-8.
//!
//! Guarantees that a run of `Text` is whole characters. So two in a row are text as well, and one is only cut
//! into two where a character is known to start: at a byte that continues none, or at the end of other text.

use super::cut::Cut;
use super::{Fill, Piece, Run, Unaligned};
use crate::{Cell, Expr, Grammar, Hint, Range, Read, State, Var};

pub(super) const ASCII: Range = Range { lo: 0, hi: 0x7f };
const CONTINUATIONS: Range = Range { lo: 0x80, hi: 0xbf };
/// The first bytes of the characters that are two, three and four bytes long.
const LEADS: [(usize, Range); 3] = [
    (2, Range { lo: 0xc2, hi: 0xdf }),
    (3, Range { lo: 0xe0, hi: 0xef }),
    (4, Range { lo: 0xf0, hi: 0xf4 }),
];
/// The leads that allow only some second bytes. The others would be overlong, surrogates or past the last code.
const NARROW_LEADS: [(i128, Range); 4] = [
    (0xe0, Range { lo: 0xa0, hi: 0xbf }),
    (0xed, Range { lo: 0x80, hi: 0x9f }),
    (0xf0, Range { lo: 0x90, hi: 0xbf }),
    (0xf4, Range { lo: 0x80, hi: 0x8f }),
];

impl State {
    pub fn has_text(&self, var: Var) -> bool {
        self.array(var).runs.iter().any(|run| run.fill == Fill::Text)
    }

    /// Whether it knows where some character in the middle of a text starts.
    pub fn has_cut_text(&self) -> bool {
        let mut pairs = self.blocks.iter().flat_map(|entry| entry.1.runs.windows(2));
        pairs.any(|pair| {
            pair.iter().any(|run| run.fill == Fill::Text)
                && pair.iter().all(|run| run.fill.is_text() || run.fill == Fill::Window)
        })
    }

    /// Forgets where characters start in the middle of each text, and what is known of the bytes there.
    pub fn forget_cuts_in_text(&mut self, grammar: &Grammar) {
        let is_text = |run: &Run| run.fill == Fill::Text;
        let cut = self.blocks.iter().filter_map(|(var, block)| {
            let (first, last) =
                (block.runs.iter().position(is_text)?, block.runs.iter().rposition(is_text)?);
            let is_whole = |at: usize| self.is_text_piece(&block.piece(at), grammar);
            (first < last && (first..last).all(is_whole)).then(|| {
                let length = block.bound(last + 1).minus(&block.bound(first));
                (*var, first..last + 1, Run::new(Fill::Text, length, block.runs[first].stride))
            })
        });
        for (var, runs, text) in Vec::from_iter(cut) {
            self.splice(var, runs, vec![text.into()]);
        }
    }

    /// Whether the `length` bytes at `offset` are UTF-8 in every run.
    pub fn is_text(&self, var: Var, offset: &Expr, length: &Expr, grammar: &Grammar) -> bool {
        self.clone().isolate(var, offset, length, grammar).is_ok_and(|cases| {
            cases.into_iter().all(|(state, runs)| {
                runs.into_iter().all(|at| state.is_text_piece(&state.array(var).piece(at), grammar))
            })
        })
    }

    fn is_text_piece(&self, piece: &Piece, grammar: &Grammar) -> bool {
        let Run { fill, length, stride, .. } = &piece.run;
        let fill = if fill.has_cells() { self.plain_fill(piece, grammar) } else { *fill };
        fill.implies(Fill::Text, *stride, grammar) || self.entails(length, Range::at_most(0))
    }

    /// The cases in which the `length` bytes at `offset`, which are more than none, are UTF-8.
    pub fn assume_text(
        self,
        var: Var,
        offset: &Expr,
        length: &Expr,
        grammar: &Grammar,
    ) -> Result<Vec<State>, Unaligned> {
        let assume = |(mut state, runs): (State, std::ops::Range<usize>)| {
            let old = &state.array(var).pieces()[runs.clone()];
            let is_byte = |piece: &Piece| match piece.run.fill {
                Fill::Window => state.byte_in(piece).is_some(),
                fill => fill.implies(Fill::Data, piece.run.stride, grammar),
            };
            if old.iter().all(is_byte) && !old.iter().all(|it| state.is_text_piece(it, grammar)) {
                let text = Run::new(Fill::Text, length.clone(), old[0].run.stride);
                state.splice(var, runs, vec![text.into()]);
            }
            state
        };
        let cases = self.isolate_by(Cut::BetweenCharacters, var, offset, length, grammar)?;
        Ok(cases.into_iter().map(assume).collect())
    }

    /// The cases of the byte at `offset`. Where it lies in a run of text, each comes with its value.
    pub fn read_text(&self, var: Var, offset: &Expr) -> Vec<(State, Option<Expr>)> {
        let block = self.array(var);
        let mut cases = Vec::new();
        for (index, run) in block.runs.iter().enumerate() {
            let before = offset.minus(&block.bound(index));
            let rest = run.length.minus(&before);
            let with_room = |[behind, ahead]: [i128; 2]| {
                let mut state = self.clone();
                let fits = [(&before, behind), (&rest, ahead)].into_iter().all(|(room, least)| {
                    !state.entails(room, Range::at_most(least - 1))
                        && state.numbers.assume(room, Range::at_least(least))
                });
                fits.then_some(state)
            };
            if run.fill != Fill::Text {
                cases.extend(with_room([0, 1]).map(|state| (state, None)));
                continue;
            }
            let starts = std::iter::once((1, ASCII)).chain(LEADS);
            for (width, values) in starts {
                let Some(mut state) = with_room([0, width as i128]) else { continue };
                let value = state.number_within(values);
                let text = |length: Expr| Piece::from(Run { length, ..run.clone() });
                let character = match width {
                    1 => {
                        let mut byte = Piece::of_byte(value.clone(), run.stride);
                        byte.run.is_read = Hint(true);
                        byte
                    }
                    _ => text((width as i128).into()),
                };
                let parts =
                    [text(before.clone()), character, text(rest.clone().offset(-(width as i128)))];
                state.edit_pieces(var, |pieces| drop(pieces.splice(index..=index, parts)));
                cases.push((state, Some(value)));
            }
            if let Some(mut state) = with_room([1, 1]) {
                let value = state.number_within(CONTINUATIONS);
                cases.push((state, Some(value)));
            }
        }
        cases
    }

    /// Makes one cell of the `size` single bytes at `offset` if they are all ASCII, and gives the word.
    pub fn gather_ascii(&mut self, var: Var, offset: u64, size: u64) -> Option<Expr> {
        let block = self.block(var)?;
        let byte = |at: u64| match block.read(at, 1) {
            Read::Exact(value) if value.uninit_bits() == 0 && self.address_in(&value).is_none() => {
                Some(self.range(&self.unwrapped(&value, ASCII, 1)?))
            }
            _ => None,
        };
        let bytes: Vec<Range> = (offset..offset + size).map(byte).collect::<Option<_>>()?;
        let word = self.ascii_word(size, bytes.iter().any(|it| it.lo > 0).into());
        let mut block = self.block(var)?.clone();
        let cell = Cell { offset: 0, size, value: word.clone() };
        block.replace(offset, size, vec![cell], &mut || self.unknown());
        *self.block_mut(var)? = block;
        Some(word)
    }

    /// Makes text of the windows that spell a character of several bytes.
    pub(super) fn gather_characters(&self, pieces: &mut Vec<Piece>) {
        let mut index = 0;
        while index < pieces.len() {
            let bytes = pieces[index..].iter().take(4).map_while(|piece| self.byte_in(piece));
            if let Some(width) = self.width_of_character(&Vec::from_iter(bytes)) {
                let text = Run::new(Fill::Text, (width as i128).into(), pieces[index].run.stride);
                pieces.splice(index..index + width, [text.into()]);
            }
            index += 1;
        }
    }

    /// The number in a window of one byte.
    pub(super) fn byte_in(&self, piece: &Piece) -> Option<Expr> {
        let [cell] = &piece.cells[..] else { return None };
        let is_byte = piece.run.fill == Fill::Window
            && piece.run.width() == Some(1)
            && cell.value.uninit_bits() == 0
            && self.address_in(&cell.value).is_none();
        self.unwrapped(Some(&cell.value).filter(|_| is_byte)?, Range::of_type(1, false), 1)
    }

    fn width_of_character(&self, bytes: &[Expr]) -> Option<usize> {
        let [lead, second, ..] = bytes else { return None };
        let &(width, _) = LEADS.iter().find(|(_, leads)| self.entails(lead, *leads))?;
        let allows_second = |&(narrow, seconds): &(i128, Range)| {
            let mut state = self.clone();
            !state.numbers.assume(lead, Range::point(narrow)) || state.entails(second, seconds)
        };
        let is_character = bytes.get(1..width)?.iter().all(|it| self.entails(it, CONTINUATIONS))
            && NARROW_LEADS.iter().all(allows_second);
        is_character.then_some(width)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_is_what_std_takes_for_one() {
        let state = State::empty(8);
        let edges = [0x7f, 0x80, 0xbf, 0xc0];
        for (lead, second) in (0x80..=0xff).flat_map(|lead| (0..=0xff).map(move |it| (lead, it))) {
            for bytes in edges.iter().flat_map(|&third| edges.map(|it| [lead, second, third, it])) {
                let valid = bytes.utf8_chunks().next().unwrap().valid();
                let values = bytes.map(|it| Expr::from(i128::from(it)));
                let expected = valid.chars().next().map(char::len_utf8);
                assert_eq!(state.width_of_character(&values), expected, "{bytes:x?}");
            }
        }
    }
}
