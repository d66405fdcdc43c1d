//! Varies the decisions of a run.
//!
//! It guarantees nothing: it only proposes decisions, which are then run like any others.

use fastrand::Rng;
use shapecheck_ir::ChoiceKind;

use crate::bias::{Decision, pick};

const MOST_DECISIONS: usize = 20_000;
/// A loop is made to turn at most this often.
const MOST_TURNS: i128 = 5000;
/// Lengths to try where the code names no limit: past the usual points of growth, and hundreds.
const LENGTHS: [i128; 10] = [5, 9, 9, 17, 17, 33, 33, 65, 129, 257];

/// `numbers` are those that the code compares with. Loops turn more often only if it `may_grow`.
pub fn mutate(
    decisions: &[Decision],
    numbers: &[i128],
    may_grow: bool,
    random: &mut Rng,
) -> Vec<Decision> {
    let mut mutant = Mutant { decisions: decisions.to_vec(), numbers, random };
    for _ in 0..pick(mutant.random, &[1, 1, 2, 3]) {
        _ = match mutant.random.u8(..10) {
            0..=2 => mutant.change_input(),
            4 | 5 if may_grow => mutant.repeat_turn(),
            3 | 4 => mutant.change_choice(),
            5 => mutant.change_input(),
            6 => mutant.delete_turns(),
            _ => mutant.cut(),
        };
    }
    mutant.decisions
}

struct Mutant<'a> {
    decisions: Vec<Decision>,
    numbers: &'a [i128],
    random: &'a mut Rng,
}

impl Mutant<'_> {
    /// Picks a site first, so that one long loop does not take all the chances.
    fn find(&mut self, is_wanted: impl Fn(&Decision) -> bool) -> Option<usize> {
        let mut sites = Vec::new();
        for decision in self.decisions.iter().filter(|it| is_wanted(it)) {
            sites.extend((!sites.contains(&decision.site)).then_some(decision.site));
        }
        let site = self.random.choice(sites)?;
        let is_there =
            |&at: &usize| self.decisions[at].site == site && is_wanted(&self.decisions[at]);
        let places = Vec::from_iter((0..self.decisions.len()).filter(is_there));
        if self.random.bool() { places.last().copied() } else { self.random.choice(places) }
    }

    fn near_a_limit(&mut self, is_wanted: impl Fn(i128) -> bool) -> Option<i128> {
        let numbers = Vec::from_iter(self.numbers.iter().copied().filter(|&it| is_wanted(it)));
        Some(self.random.choice(numbers)?.wrapping_add(pick(self.random, &[-1, 0, 0, 1])))
    }

    fn change_input(&mut self) -> Option<()> {
        let at = self.find(|it| it.kind.is_none())?;
        let old = self.decisions[at].value;
        self.decisions[at].value = match self.random.u8(..6) {
            0 => old.wrapping_add(pick(self.random, &[1, u128::MAX])),
            1 => old ^ 1 << self.random.u32(..8 * u32::from(self.decisions[at].size)),
            _ => self.near_a_limit(|_| true)? as u128,
        };
        Some(())
    }

    fn change_choice(&mut self) -> Option<()> {
        let at = self.find(|it| it.count > 1)?;
        self.decisions[at].value = self.random.u32(..self.decisions[at].count).into();
        Some(())
    }

    /// The rest of the run is drawn anew, from some time that a loop goes on or ends.
    fn cut(&mut self) -> Option<()> {
        let at = self.find(|it| it.kind == Some(ChoiceKind::Repeat))?;
        self.decisions.truncate(at);
        Some(())
    }

    fn delete_turns(&mut self) -> Option<()> {
        let start = self.find(|it| it.kind == Some(ChoiceKind::Repeat) && it.value != 0)?;
        let later = (start + 1..self.decisions.len())
            .filter(|&at| self.decisions[at].site == self.decisions[start].site);
        let end = self.random.choice(Vec::from_iter(later))?;
        self.decisions.drain(start..end);
        Some(())
    }

    /// Makes a loop turn about as often as some limit says, by repeating one of its turns.
    fn repeat_turn(&mut self) -> Option<()> {
        let start = self.find(|it| it.kind == Some(ChoiceKind::Repeat) && it.value != 0)?;
        let Decision { site, value, .. } = self.decisions[start];
        let end = start + 1 + self.decisions[start + 1..].iter().position(|it| it.site == site)?;
        let alike = |decisions: &mut dyn Iterator<Item = &Decision>| {
            let turns = decisions.filter(|it| it.site == site).take_while(|it| it.value != 0);
            turns.filter(|it| it.value == value).count()
        };
        let turns = alike(&mut self.decisions[..start].iter().rev())
            + alike(&mut self.decisions[start..].iter());
        let limit = self
            .near_a_limit(|it| (2..=MOST_TURNS).contains(&it))
            .filter(|_| self.random.u8(..4) > 0);
        let wanted = limit.unwrap_or_else(|| pick(self.random, &LENGTHS)) as usize;
        let (more, turn) = (wanted.checked_sub(turns)?, self.decisions[start..end].to_vec());
        (self.decisions.len() + more * turn.len() <= MOST_DECISIONS).then_some(())?;
        // Keys that rise make a structure grow where equal ones would not.
        let stride = pick(self.random, &[0, 1]);
        let copy = |number: usize| {
            turn.iter().map(move |&it| match it.kind {
                None => Decision { value: it.value.wrapping_add(stride * number as u128), ..it },
                Some(_) => it,
            })
        };
        self.decisions.splice(end..end, (1..=more).flat_map(copy));
        Some(())
    }
}
