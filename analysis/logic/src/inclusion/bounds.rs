//! Inclusion between arrays whose runs do not line up, once the larger one's bounds are known.
//!
//! With `head = 3` and `len = 0`, `[Junk^8]` is within `[Junk^head, Elements^len, Junk^rest]`. Guarantees that each
//! run of the smaller array either fits a run of the larger one or shares no byte with it, and that owning
//! elements are only dropped from a state that may leak.

use super::{Attempt, Search};
use crate::{Block, Expr, Fill, Piece, Range, Run};

/// A run, with where it starts and ends.
type Placed = (Run, [Expr; 2]);

impl Search<'_> {
    /// The `wanted` runs with the lengths that the attempt gives them, if they then cover `block`.
    pub(super) fn place_runs<'w>(
        &self,
        attempt: &mut Attempt,
        wanted: impl Iterator<Item = &'w Run>,
        block: &Block,
    ) -> Option<Vec<Run>> {
        self.solve_equations(attempt).then_some(())?;
        let place = |run: &Run| {
            let length = attempt.value(&run.length).filter(|_| run.fill != Fill::Window)?;
            Some(Run { length, ..run.clone() })
        };
        let wanted: Vec<Run> = wanted.map(place).collect::<Option<_>>()?;
        let plain = |piece: Piece| match piece.run.fill {
            Fill::Window => Run { fill: self.small.plain_fill(&piece, self.grammar), ..piece.run },
            _ => piece.run,
        };
        let own = placed(block.pieces().into_iter().map(plain));
        let all = placed(wanted.iter().cloned());
        let holds = self.small.is_zero(&all.last()?.1[1].minus(&own.last()?.1[1]))
            && wanted.iter().all(|run| self.small.entails(&run.length, Range::at_least(0)))
            && all.iter().all(|wanted| own.iter().all(|own| self.may_meet(wanted, own)));
        holds.then_some(wanted)
    }

    /// Whether all the bytes that the two have in common are as `wanted` says.
    fn may_meet(&self, (wanted, outer): &Placed, (own, inner): &Placed) -> bool {
        let is_whole = |amount: &Expr| amount.divided(wanted.stride as i64).is_some();
        let is_before = |(end, start): (&Expr, &Expr)| {
            self.small.entails(&start.minus(end), Range::at_least(0))
        };
        let fits = match wanted.fill {
            // A part of a text may be half a character.
            Fill::Text if own.fill == Fill::Text => {
                [(&outer[0], &inner[0]), (&inner[1], &outer[1])].into_iter().all(is_before)
            }
            Fill::Fields(_) => (own.fill, inner) == (wanted.fill, outer),
            Fill::Junk if own.fill.owns(self.grammar) => self.may_leak,
            Fill::Elements(_) => {
                own.fits(wanted.fill, wanted.stride, self.grammar)
                    && is_whole(&wanted.length)
                    && is_whole(&inner[0].minus(&outer[0]))
            }
            _ => own.fits(wanted.fill, wanted.stride, self.grammar),
        };
        let ends = [&outer[1], &inner[1]];
        fits || ends.into_iter().flat_map(|end| [(end, &outer[0]), (end, &inner[0])]).any(is_before)
    }
}

fn placed(runs: impl Iterator<Item = Run>) -> Vec<Placed> {
    let mut end = Expr::default();
    let place = |run: Run| {
        let start = end.clone();
        end = start.plus(&run.length);
        (run, [start, end.clone()])
    };
    runs.map(place).collect()
}
