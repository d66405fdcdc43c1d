//! The options that every kind of check takes.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::MessageFormat;
use crate::levels::Lint;
use crate::partition::Partition;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    pub message_format: MessageFormat,
    /// Pass on the errors and warnings of rustc too, as `cargo check` does
    #[arg(long)]
    pub compiler_messages: bool,
    /// Write every finding and verdict to a JSON file
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Write the diagnostics to a SARIF file, for code scanning
    #[arg(long, value_name = "FILE")]
    pub sarif: Option<PathBuf>,
    /// Write a page with each verdict, the inferred shapes, and each fault step by step
    #[arg(long, value_name = "DIRECTORY")]
    pub html: Option<PathBuf>,
    /// Write each confirmed finding as a test that fails under a sanitizer
    #[arg(long, value_name = "DIRECTORY", require_equals = true)]
    pub emit_tests: Option<Option<PathBuf>>,
    /// Accept the findings that this file lists, and require the proofs that it records
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write today's findings to the baseline
    #[arg(long, requires = "baseline")]
    pub update_baseline: bool,
    /// Write today's proofs to it as well, now and at each later update
    #[arg(long, requires = "update_baseline")]
    pub record_proofs: bool,
    /// Check only the Kth of N parts, and write a report for `merge`
    #[arg(long, value_name = "K/N", requires = "report", conflicts_with_all = ["baseline", "sarif", "html", "emit_tests"])]
    pub partition: Option<Partition>,
    /// Check everything anew, and keep no result for later
    #[arg(long)]
    pub no_cache: bool,
    /// Print something in place of the diagnostics
    #[arg(long, value_name = "WHAT")]
    #[arg(conflicts_with_all = ["report", "sarif", "html", "emit_tests", "baseline"])]
    pub emit: Option<Emit>,
    /// Do not report a lint; `explain` lists them
    #[arg(short = 'A', long, value_name = "LINT")]
    pub(super) allow: Vec<Lint>,
    /// Report it as a warning
    #[arg(short = 'W', long, value_name = "LINT")]
    pub(super) warn: Vec<Lint>,
    /// Report it as an error
    #[arg(short = 'D', long, value_name = "LINT")]
    pub(super) deny: Vec<Lint>,
    /// Take it that no allocation fails
    #[arg(long)]
    pub assume_malloc_succeeds: bool,
    /// Scale the steps that each proof may take [default: 100]
    #[arg(long, value_name = "PERCENT")]
    pub budget: Option<NonZeroU32>,
    /// Show the disjuncts, iterations and time that each root took
    #[arg(long)]
    pub stats: bool,
    /// Switch a technique off, to measure its effect
    #[arg(long, value_name = "TECHNIQUE", value_delimiter = ',')]
    pub without: Vec<Technique>,
    /// How to keep the sets that shared pointers lie in
    #[arg(long, value_name = "DOMAIN", default_value = "linear")]
    pub set_domain: SetDomain,
    /// Also list what is unproved, and what the proofs assume
    #[arg(short, long, action = clap::ArgAction::Count, conflicts_with = "quiet")]
    pub verbose: u8,
    /// Print diagnostics only
    #[arg(short, long)]
    pub quiet: bool,
    /// Number of parallel jobs; if negative, that many fewer than the processors [default: all]
    #[arg(short, long, value_name = "N", value_parser = jobs, allow_negative_numbers = true)]
    pub jobs: Option<NonZeroUsize>,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto", env = "CARGO_TERM_COLOR")]
    pub color: clap::ColorChoice,
}

impl Options {
    /// Whether something is asked for that the results alone do not give.
    pub fn needs_program(&self) -> bool {
        self.emit.is_some() || self.partition.is_some() || self.shows_runs()
    }

    pub fn shows_runs(&self) -> bool {
        self.emit == Some(Emit::Dot) || self.html.is_some() || self.emit_tests.is_some()
    }
}

fn jobs(text: &str) -> Result<NonZeroUsize, &'static str> {
    let processors = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    match text.parse::<isize>() {
        Ok(count @ 0..) => NonZeroUsize::new(count.unsigned_abs()).ok_or("jobs may not be 0"),
        Ok(fewer) => {
            let left = processors.get().saturating_add_signed(fewer);
            Ok(NonZeroUsize::new(left).unwrap_or(NonZeroUsize::MIN))
        }
        Err(_) if text == "default" => Ok(processors),
        Err(_) => Err("give a number, or `default`"),
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Technique {
    Clumping,
    GuidedJoin,
    Decomposition,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum SetDomain {
    Linear,
    Bdd,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    /// The heap IR as the analysis sees it
    Ir,
    /// The heap IR as the front ends leave it
    RawIr,
    /// The inferred shapes, and the heap at each fault, for Graphviz
    Dot,
}

#[cfg(test)]
mod tests {
    #[test]
    fn jobs_count_as_in_cargo() {
        let all = std::thread::available_parallelism().unwrap().get();
        let counts = ["3", "default", "-1", "-100000", "0", "all"]
            .map(|text| super::jobs(text).ok().map(usize::from));
        assert_eq!(counts, [Some(3), Some(all), Some(1.max(all - 1)), Some(1), None, None]);
    }
}
