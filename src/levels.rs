//! Decides how loudly each finding is reported.

use std::str::FromStr;

use shapecheck_analysis::{Certainty, Finding};
use shapecheck_ir::Code;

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
                format!("expected unproved, warnings, {}", Code::ALL.map(Code::name).join(", "))
            }),
        }
    }
}

pub struct Levels {
    /// In the order of the command line.
    settings: Vec<(Lint, Level)>,
}

impl Levels {
    pub fn new(settings: Vec<(Lint, Level)>) -> Levels {
        Levels { settings }
    }

    pub fn of_finding(&self, finding: &Finding) -> Level {
        let is_error =
            finding.certainty == Certainty::Confirmed && finding.code != Code::MemoryLeak;
        self.resolve(Lint::Code(finding.code), if is_error { Level::Error } else { Level::Warning })
    }

    pub fn of_unproved(&self, is_verbose: bool) -> Level {
        self.resolve(Lint::Unproved, if is_verbose { Level::Note } else { Level::Allow })
    }

    /// As in rustc, `warnings` applies to whatever would otherwise be a warning.
    fn resolve(&self, lint: Lint, default: Level) -> Level {
        match self.setting(lint).unwrap_or(default) {
            Level::Warning => self.setting(Lint::Warnings).unwrap_or(Level::Warning),
            level => level,
        }
    }

    fn setting(&self, lint: Lint) -> Option<Level> {
        self.settings.iter().rev().find(|(other, _)| *other == lint).map(|&(_, level)| level)
    }
}
