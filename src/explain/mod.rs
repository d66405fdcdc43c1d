//! `cargo shapecheck explain`. Each page is a file here: a line of summary, a description, and for a
//! code an example. In an example, `«faulty¦mended»` gives the two forms of a place.

use std::fmt;

use shapecheck_ir::Code;

use crate::levels::Lint;

pub struct Page {
    lint: Lint,
    pub summary: &'static str,
    pub description: &'static str,
    example: Option<&'static str>,
}

/// Those that have a page.
pub fn lints() -> impl Iterator<Item = Lint> {
    Lint::all().filter(|&lint| lint != Lint::Warnings)
}

pub fn index() -> String {
    let line = |lint: Lint| format!("{:19}{}", lint.name(), Page::of(lint).summary);
    lints().map(line).collect::<Vec<_>>().join("\n")
}

impl Page {
    pub fn of(lint: Lint) -> Page {
        let text = match lint {
            Lint::Code(Code::NullDeref) => include_str!("null-deref.md"),
            Lint::Code(Code::UseAfterFree) => include_str!("use-after-free.md"),
            Lint::Code(Code::DoubleFree) => include_str!("double-free.md"),
            Lint::Code(Code::InvalidFree) => include_str!("invalid-free.md"),
            Lint::Code(Code::MismatchedFree) => include_str!("mismatched-free.md"),
            Lint::Code(Code::UseAfterScope) => include_str!("use-after-scope.md"),
            Lint::Code(Code::OutOfBounds) => include_str!("out-of-bounds.md"),
            Lint::Code(Code::UninitRead) => include_str!("uninit-read.md"),
            Lint::Code(Code::InvalidValue) => include_str!("invalid-value.md"),
            Lint::Code(Code::MemoryLeak) => include_str!("memory-leak.md"),
            Lint::Code(Code::FfiMismatch) => include_str!("ffi-mismatch.md"),
            Lint::Code(Code::BrokenInvariant) => include_str!("broken-invariant.md"),
            Lint::Code(Code::AssertionFailure) => include_str!("assertion-failure.md"),
            Lint::Code(Code::Aliasing) => include_str!("aliasing.md"),
            Lint::Code(Code::DataRace) => include_str!("data-race.md"),
            Lint::Code(Code::Misaligned) => include_str!("misaligned.md"),
            Lint::Unproved => include_str!("unproved.md"),
            Lint::UnusedAllow => include_str!("unused-allow.md"),
            Lint::StaleBaseline => include_str!("stale-baseline.md"),
            Lint::LostProof => include_str!("lost-proof.md"),
            Lint::Warnings => {
                "Whatever would otherwise be a warning\n`-D warnings` makes errors of them all."
            }
        };
        let (summary, rest) = text.split_once('\n').unwrap_or((text, ""));
        let (description, example) = rest.split_at(rest.find("```").unwrap_or(rest.len()));
        let example = Some(example.trim()).filter(|example| !example.is_empty());
        Page { lint, summary: summary.trim(), description: description.trim(), example }
    }
}

impl fmt::Display for Page {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "# {}\n\n{}.\n\n{}", self.lint.name(), self.summary, self.description)?;
        let Some(example) = self.example else { return Ok(()) };
        for (heading, skipped) in [("Faulty", 2), ("Mended", 1)] {
            let parts = example.split(['«', '¦', '»']).enumerate();
            let text: String =
                parts.filter(|(at, _)| at % 3 != skipped).map(|(_, it)| it).collect();
            write!(out, "\n\n## {heading}\n\n{text}")?;
        }
        Ok(())
    }
}
