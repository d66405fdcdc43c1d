//! Boils `-Zunpretty=hir-tree` down to a small fraction, as it streams past.
//!
//! Of each owner there remains its declaration, without indentation, and these lines about it:
//! `@owner DEF` first, then `@class KIND`, `@trait DEF` for an impl, `@unsafe SPAN` for each unsafe
//! block and `@literal BODY VALUE` for each body that is just an integer.

use std::fmt::Write as _;
use std::io::{self, BufRead};

use crate::DefPath;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Declaration,
    Bodies,
    Other,
}

/// The lines with which a body that is just an integer starts, its spans and ids aside.
const LITERAL: [&str; 6] =
    ["params: [],", "value: Expr {", "kind: Lit(", "Spanned {", "node: Int(", "Pu128("];

pub fn compact(mut dump: impl BufRead) -> io::Result<String> {
    let mut compactor = Compactor::default();
    let mut part = Part::Other;
    let mut buffer = String::new();
    // In 1.88, the owners are nested in a `Crate`, and not headed by their names.
    let mut outer_levels = 0;
    while dump.read_line(&mut buffer)? != 0 {
        if buffer.trim_ascii_end() == "Crate {" {
            outer_levels = 4;
        }
        let line = buffer.trim_ascii_start();
        let depth = ((buffer.len() - line.len()) / 4).saturating_sub(outer_levels);
        let line = line.trim_ascii_end();
        match (depth, part) {
            (0, _) => {
                part = Part::Other;
                if line.ends_with(" OwnerNodes {") {
                    compactor.flush();
                    compactor.def = line.split_once(" => ").map(|(def, _)| def.to_owned());
                }
            }
            (1, _) if line.starts_with("node: ParentedNode") => part = Part::Declaration,
            (1, _) if line.starts_with("bodies: ") => part = Part::Bodies,
            (1, _) => part = Part::Other,
            (_, Part::Declaration) => compactor.declaration_line(depth, line),
            (_, Part::Bodies) => compactor.body_line(depth, line),
            (_, Part::Other) => {}
        }
        buffer.clear();
    }
    compactor.flush();
    Ok(compactor.output)
}

#[derive(Default)]
struct Compactor {
    output: String,
    def: Option<String>,
    summary: String,
    declaration: String,
    in_trait_header: bool,
    in_unsafe_block: bool,
    /// The body being read, and how many lines of `LITERAL` it has matched.
    literal: Option<(String, usize)>,
}

impl Compactor {
    fn declaration_line(&mut self, depth: usize, line: &str) {
        let class = if depth == 2 {
            line.strip_prefix("node: ").filter(|node| *node == "Crate(")
        } else {
            line.strip_prefix("kind: ").filter(|_| depth == 4)
        };
        if let Some(class) = class {
            _ = writeln!(self.summary, "@class {}", class.trim_end_matches(['(', '{', ' ', ',']));
        }
        if line == "of_trait: Some(" {
            self.in_trait_header = true;
        } else if self.in_trait_header && line.starts_with("DefId(") {
            self.in_trait_header = false;
            _ = writeln!(self.summary, "@trait {}", line.trim_end_matches(','));
        }
        let is_noise = line.starts_with("hir_id: ") && !self.declaration.ends_with("BodyId {\n")
            || line.starts_with("infer_args: ")
            || line.starts_with("span_ext: ");
        if !is_noise {
            self.declaration.push_str(line);
            self.declaration.push('\n');
        }
    }

    fn body_line(&mut self, depth: usize, line: &str) {
        if depth == 2 {
            self.literal = line.strip_suffix(": Body {").map(|number| (number.to_owned(), 0));
        } else if matches!(line, "UserProvided," | "kind: InlineAsm(") {
            // The assembly of a naked function is in no unsafe block.
            self.in_unsafe_block = true;
        } else if self.in_unsafe_block {
            if let Some(span) = line.strip_prefix("span: ") {
                self.in_unsafe_block = false;
                _ = writeln!(self.summary, "@unsafe {}", span.trim_end_matches(','));
            }
        } else if let Some((number, matched)) = &mut self.literal {
            match LITERAL.get(*matched) {
                _ if line.starts_with("hir_id: ") => {}
                Some(expected) if line == *expected => *matched += 1,
                Some(_) => self.literal = None,
                None => {
                    _ = writeln!(self.summary, "@literal {number} {}", line.trim_end_matches(','));
                    self.literal = None;
                }
            }
        }
    }

    fn flush(&mut self) {
        if let Some(def) = self.def.take().or_else(|| self.declared_def()) {
            _ = write!(
                self.output,
                "@owner {def}\n{}@declaration\n{}",
                self.summary, self.declaration
            );
        }
        self.summary.clear();
        self.declaration.clear();
    }

    /// An item names itself. The root only names its items, which have the crate's name.
    fn declared_def(&self) -> Option<String> {
        let mut lines = self.declaration.lines();
        let first = lines.find_map(|line| line.strip_prefix("owner_id: "))?.trim_end_matches(',');
        if !self.summary.starts_with("@class Crate\n") {
            return Some(first.to_owned());
        }
        let DefPath { krate, hash, .. } = DefPath::parse(first)?;
        Some(format!("DefId(0:0 ~ {krate}[{hash}])"))
    }
}
