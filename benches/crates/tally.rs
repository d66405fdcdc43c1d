//! The counts for one crate, or for all.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use crate::report::Report;

#[derive(Default)]
pub struct Tally {
    /// The sum, over the crates, of the share of each that is settled.
    pub shares: f64,
    /// How many crates are wholly settled.
    pub whole: usize,
    functions: usize,
    proved: usize,
    confirmed: usize,
    possible: usize,
    seconds: f64,
    /// How many functions each root cause keeps from being settled.
    causes: BTreeMap<String, usize>,
}

impl Tally {
    pub fn of(report: &Report, seconds: f64) -> Tally {
        let findings = |it| report.findings.iter().filter(|one| one.certainty == it).count();
        let mut tally = Tally {
            functions: report.functions.len(),
            proved: report.functions.iter().filter(|it| it.verdict == "proved").count(),
            confirmed: findings("confirmed"),
            possible: findings("possible"),
            seconds,
            ..Tally::default()
        };
        for cause in report.functions.iter().filter_map(|it| report.obstacle(it)) {
            *tally.causes.entry(cause).or_default() += 1;
        }
        tally.shares = tally.settled() as f64 / tally.functions as f64;
        tally.whole = tally.causes.is_empty().into();
        tally
    }

    pub fn add(&mut self, other: Tally) {
        self.shares += other.shares;
        self.whole += other.whole;
        self.functions += other.functions;
        self.proved += other.proved;
        self.confirmed += other.confirmed;
        self.possible += other.possible;
        self.seconds += other.seconds;
        for (cause, count) in other.causes {
            *self.causes.entry(cause).or_default() += count;
        }
    }

    fn settled(&self) -> usize {
        self.functions - self.causes.values().sum::<usize>()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally { functions, proved, confirmed, possible, seconds, .. } = self;
        writeln!(
            out,
            "{} of {functions} settled, {proved} proved; findings: {confirmed} confirmed, \
             {possible} possible; {seconds:.1} s",
            self.settled()
        )?;
        let mut causes: Vec<_> = self.causes.iter().collect();
        causes.sort_by_key(|&(_, count)| Reverse(count));
        causes.iter().try_for_each(|(cause, count)| writeln!(out, "{count:>7}  {cause}"))
    }
}
