//! Decides how loudly each lint is reported.

use std::path::Path;
use std::str::FromStr;

use shapecheck_ir::Code;

use crate::error::unknown;
use crate::settings::Settings;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
    UnusedAllow,
    StaleBaseline,
    LostProof,
    Warnings,
}

impl Lint {
    pub fn all() -> impl Iterator<Item = Lint> {
        let others = [
            Lint::Unproved,
            Lint::UnusedAllow,
            Lint::StaleBaseline,
            Lint::LostProof,
            Lint::Warnings,
        ];
        Code::ALL.map(Lint::Code).into_iter().chain(others)
    }

    pub fn name(self) -> &'static str {
        match self {
            Lint::Code(code) => code.name(),
            Lint::Unproved => "unproved",
            Lint::UnusedAllow => "unused-allow",
            Lint::StaleBaseline => "stale-baseline",
            Lint::LostProof => "lost-proof",
            Lint::Warnings => "warnings",
        }
    }
}

impl FromStr for Lint {
    type Err = String;

    fn from_str(text: &str) -> Result<Lint, String> {
        let name = text.strip_prefix("shapecheck::").unwrap_or(text).replace('_', "-");
        let lint = Lint::all().find(|lint| lint.name() == name);
        lint.ok_or_else(|| unknown("lint", &name, Lint::all().map(Lint::name)))
    }
}

pub struct Levels<'a> {
    /// In the order of the command line. These override the settings.
    pub flags: &'a [(Lint, Level)],
    pub settings: &'a Settings,
}

impl Levels<'_> {
    /// As in rustc, `warnings` applies to whatever would otherwise be a warning.
    pub fn of(&self, lint: Lint, file: &Path, default: Level) -> Level {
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
