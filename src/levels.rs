//! Decides how loudly each finding is reported.

use std::path::Path;
use std::str::FromStr;

use shapecheck_analysis::{Certainty, Finding};
use shapecheck_ir::{Code, Program, SpanId};

use crate::error::unknown;
use crate::settings::Settings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Allow,
    Note,
    Warning,
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Level::Allow => "allow",
            Level::Note => "note",
            Level::Warning => "warning",
            Level::Error => "error",
        }
    }
}

/// What `-A`, `-W` and `-D` take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lint {
    Code(Code),
    Unproved,
    Warnings,
}

impl FromStr for Lint {
    type Err = String;

    fn from_str(text: &str) -> Result<Lint, String> {
        match &*text.strip_prefix("shapecheck::").unwrap_or(text).replace('_', "-") {
            "unproved" => Ok(Lint::Unproved),
            "warnings" => Ok(Lint::Warnings),
            name => Code::from_name(name).map(Lint::Code).ok_or_else(|| {
                unknown("lint", text, Code::ALL.map(Code::name).into_iter().chain(GROUPS))
            }),
        }
    }
}

const GROUPS: [&str; 2] = ["unproved", "warnings"];

pub struct Levels<'a> {
    /// In the order of the command line. These override the settings.
    pub flags: &'a [(Lint, Level)],
    pub settings: &'a Settings,
    pub program: &'a Program,
}

impl Levels<'_> {
    /// A fault in excluded code is still shown if other code leads to it.
    pub fn of_finding(&self, finding: &Finding) -> Level {
        let mut places = finding.trace.iter().map(|step| step.span).chain([finding.span]);
        if places.all(|span| self.settings.excludes(self.file(span))) {
            return Level::Allow;
        }
        let is_error =
            finding.certainty == Certainty::Confirmed && finding.code != Code::MemoryLeak;
        let default = if is_error { Level::Error } else { Level::Warning };
        self.resolve(Lint::Code(finding.code), self.file(finding.span), default)
    }

    pub fn of_unproved(&self, span: SpanId, is_verbose: bool) -> Level {
        let default = if is_verbose { Level::Note } else { Level::Allow };
        match self.settings.excludes(self.file(span)) {
            true => default,
            false => self.resolve(Lint::Unproved, self.file(span), default),
        }
    }

    fn file(&self, span: SpanId) -> &Path {
        &self.program.files[self.program.spans[span].file].path
    }

    /// As in rustc, `warnings` applies to whatever would otherwise be a warning.
    fn resolve(&self, lint: Lint, file: &Path, default: Level) -> Level {
        let setting = |lint| {
            let mut all = self.settings.levels(file).chain(self.flags);
            all.rfind(|(other, _)| *other == lint).map(|&(_, level)| level)
        };
        match setting(lint).unwrap_or(default) {
            Level::Warning => setting(Lint::Warnings).unwrap_or(Level::Warning),
            level => level,
        }
    }
}
