//! Shares the steps of a search among the leads into a parser.
//!
//! It guarantees nothing. Leads whose solved bytes start alike share one part, as the variants of one
//! format do. Taking turns would instead give the most to the format with the most variants.

use rustc_hash::FxHashMap;
use shapecheck_interp::Site;

use crate::bias::Decision;
use crate::feedback::Lead;

/// For each operation that takes its text. A lead that has come to no new code gets an eighth, for its own.
const RUNS_FOR_A_LEAD: usize = 48;

struct Entry {
    lead: Lead,
    is_new: bool,
    /// The site that gave it its latest solved byte.
    source: Option<Site>,
    /// How many runs it has had.
    runs: usize,
    /// The accounts that pay for it: one for each start of its solved bytes, and last its own.
    accounts: Vec<usize>,
}

#[derive(Default)]
pub struct Leads {
    entries: Vec<Entry>,
    /// The account for one more byte after those of another account.
    branches: FxHashMap<(Option<usize>, u128), usize>,
    spent: Vec<u64>,
    /// For each site that gives bytes, the first moves of a caller that have led to it.
    openings: FxHashMap<Site, Vec<Decision>>,
}

impl Leads {
    /// `is_new` says whether it came to new code.
    pub fn add(&mut self, lead: Lead, is_new: bool) {
        let mut open = || {
            self.spent.push(0);
            self.spent.len() - 1
        };
        let mut accounts = Vec::new();
        for byte in lead.solved_bytes() {
            let key = (accounts.last().copied(), byte);
            accounts.push(*self.branches.entry(key).or_insert_with(&mut open));
        }
        accounts.push(open());
        self.entries.push(Entry { source: lead.source(), lead, is_new, runs: 0, accounts });
    }

    /// Learns from a run where its first operation takes bytes.
    pub fn note_opening(&mut self, decisions: &[Decision]) {
        let mut rest = decisions.iter().skip_while(|it| !it.is_move);
        let Some(&opening) = rest.next() else { return };
        for byte in rest.take_while(|it| it.site != opening.site).filter(|it| it.is_byte()) {
            let known = self.openings.entry(byte.site).or_default();
            known.extend((!known.contains(&opening)).then_some(opening));
        }
    }

    /// A test is solved once, during whichever operation came to it first. Another may pass more
    /// arguments to the same parser, and a fault may need those.
    fn openings(&self, entry: &Entry) -> &[Decision] {
        let source = entry.source.filter(|_| entry.is_new);
        source.and_then(|site| self.openings.get(&site)).map_or(&[], Vec::as_slice)
    }

    /// The lead that has been given least, with its index and how often each operation has had it.
    pub fn pick(&mut self) -> Option<(usize, Lead, usize)> {
        let rounds = |entry: &Entry| entry.runs / self.openings(entry).len().max(1);
        let spent = |entry: &Entry| Vec::from_iter(entry.accounts.iter().map(|&it| self.spent[it]));
        let open = self.entries.iter().enumerate().filter(|(_, entry)| {
            rounds(entry) < if entry.is_new { RUNS_FOR_A_LEAD } else { RUNS_FOR_A_LEAD / 8 }
        });
        let (index, entry) = open.min_by_key(|(_, entry)| spent(entry))?;
        let lead = match self.openings(entry) {
            [] => entry.lead.clone(),
            all => entry.lead.opened_by(all[entry.runs % all.len()]),
        };
        let round = rounds(entry);
        self.entries[index].runs += 1;
        Some((index, lead, round))
    }

    pub fn charge(&mut self, index: usize, steps: u64) {
        self.entries[index].accounts.iter().for_each(|&account| self.spent[account] += steps);
    }
}

#[cfg(test)]
mod tests {
    use cranelift_entity::EntityRef;
    use shapecheck_ir::{BlockId, ChoiceKind, FunctionId};

    use super::*;

    fn lead(operation: u128, text: &[u8]) -> Lead {
        let site = |index| Site { function: FunctionId::new(0), block: BlockId::new(0), index };
        let byte =
            Decision { site: site(1), value: 0, is_move: false, kind: None, count: 0, size: 1 };
        let kind = Some(ChoiceKind::Even);
        let opening = Decision { site: site(0), value: operation, is_move: true, kind, ..byte };
        let bytes = text.iter().map(|&it| Decision { value: it.into(), ..byte });
        Lead::solving([opening].into_iter().chain(bytes).collect())
    }

    /// The operation and the first byte of each run, if all cost the same.
    fn runs(mut leads: Leads) -> Vec<(u128, u8)> {
        let next = || {
            let (index, lead, _) = leads.pick()?;
            leads.charge(index, 1);
            Some((lead.decisions[0].value, lead.decisions[1].value as u8))
        };
        std::iter::from_fn(next).collect()
    }

    #[test]
    fn a_format_with_many_variants_gets_no_more_than_another() {
        let mut leads = Leads::default();
        (0..9).for_each(|variant| leads.add(lead(0, &[b'A', variant]), true));
        leads.add(lead(0, b"B"), true);
        assert_eq!(runs(leads)[..20].iter().filter(|run| run.1 == b'B').count(), 10);
    }

    #[test]
    fn a_text_that_came_to_new_code_goes_to_each_operation() {
        let mut leads = Leads::default();
        (0..2).for_each(|operation| leads.note_opening(&lead(operation, b"?").decisions));
        leads.add(lead(0, b"A"), true);
        leads.add(lead(1, b"B"), false);
        let runs = runs(leads);
        let count = |wanted| runs.iter().filter(|&&run| run == wanted).count();
        assert_eq!([(0, b'A'), (1, b'A')].map(count), [RUNS_FOR_A_LEAD; 2]);
        assert_eq!(count((0, b'B')), 0);
    }
}
