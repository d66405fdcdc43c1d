//! Shares the steps of a search among the leads into a parser.
//!
//! It guarantees nothing. Leads whose solved bytes start alike share one part, as the variants of one
//! format do. Taking turns would instead give the most to the format with the most variants.

use rustc_hash::FxHashMap;
use shapecheck_interp::Site;

use crate::bias::Decision;
use crate::feedback::Lead;

/// A lead that has come to no new code gets an eighth of these.
const RUNS_FOR_A_LEAD: u32 = 48;

struct Entry {
    lead: Lead,
    runs: u32,
    /// Whether its text goes to the other operations when it has had its runs.
    is_passed_on: bool,
    /// The accounts that pay for it: one for each start of its solved bytes, and last its own.
    accounts: Vec<usize>,
}

#[derive(Default)]
pub struct Leads {
    entries: Vec<Entry>,
    /// The account for one more byte after those of another account.
    branches: FxHashMap<(Option<usize>, u128), usize>,
    spent: Vec<u64>,
    /// The operations that have been seen to parse a text, by [`Lead::opening`].
    openings: Vec<(Decision, Site)>,
}

impl Leads {
    pub fn add(&mut self, lead: Lead, is_new: bool) {
        let runs = if is_new { RUNS_FOR_A_LEAD } else { RUNS_FOR_A_LEAD / 8 };
        self.openings.extend(lead.opening().filter(|it| !self.openings.contains(it)));
        self.push(lead, runs, is_new);
    }

    fn push(&mut self, lead: Lead, runs: u32, is_passed_on: bool) {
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
        self.entries.push(Entry { lead, runs, is_passed_on, accounts });
    }

    /// The lead that has been given least, with its index and the runs that it had left.
    pub fn pick(&mut self) -> Option<(usize, Lead, u32)> {
        let spent = |entry: &Entry| Vec::from_iter(entry.accounts.iter().map(|&it| self.spent[it]));
        let open = self.entries.iter_mut().enumerate().filter(|(_, entry)| entry.runs > 0);
        let (index, entry) = open.min_by_key(|(_, entry)| spent(entry))?;
        entry.runs -= 1;
        let (lead, left) = (entry.lead.clone(), entry.runs);
        if left == 0 && entry.is_passed_on {
            self.pass_on(&lead);
        }
        Some((index, lead, left + 1))
    }

    /// A test is solved once, during whichever operation came to it first. Another may take more
    /// arguments to the same parser, and a fault may need those.
    fn pass_on(&mut self, lead: &Lead) {
        let Some((own, site)) = lead.opening() else { return };
        for (other, other_site) in self.openings.clone() {
            if other != own && other_site == site {
                self.push(lead.opened_by(other), RUNS_FOR_A_LEAD, false);
            }
        }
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
    fn a_text_that_came_to_new_code_goes_to_each_operation_once() {
        let mut leads = Leads::default();
        leads.add(lead(0, b"A"), true);
        leads.add(lead(1, b"B"), false);
        let runs = runs(leads);
        let count = |wanted| runs.iter().filter(|&&run| run == wanted).count() as u32;
        assert_eq!([(0, b'A'), (1, b'A')].map(count), [RUNS_FOR_A_LEAD; 2]);
        assert_eq!(count((0, b'B')), 0);
    }
}
