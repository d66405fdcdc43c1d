//! Boils `-Zunpretty=hir-tree` down to a small fraction, as it streams past.
//!
//! Of each owner there remains its declaration, without indentation, and these lines about it:
//! `@owner DEF` first, then `@class KIND`, `@trait DEF` for an impl, `@unsafe SPAN` for each unsafe
//! block and `@literal BODY VALUE` for each body that is just an integer.

use std::fmt::Write as _;
use std::io::{self, BufRead};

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
    while dump.read_line(&mut buffer)? != 0 {
        let line = buffer.trim_ascii_start();
        let depth = (buffer.len() - line.len()) / 4;
        let line = line.trim_ascii_end();
        match (depth, part) {
            (0, _) => {
                if let Some((def, _)) = line.split_once(" => ") {
                    compactor.flush();
                    _ = writeln!(compactor.output, "@owner {def}");
                }
            }
            (1, _) if line.starts_with("node: ") => part = Part::Declaration,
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
            _ = writeln!(self.output, "@class {}", class.trim_end_matches(['(', '{', ' ', ',']));
        }
        if line == "of_trait: Some(" {
            self.in_trait_header = true;
        } else if self.in_trait_header && line.starts_with("DefId(") {
            self.in_trait_header = false;
            _ = writeln!(self.output, "@trait {}", line.trim_end_matches(','));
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
        } else if line == "UserProvided," {
            self.in_unsafe_block = true;
        } else if self.in_unsafe_block {
            if let Some(span) = line.strip_prefix("span: ") {
                self.in_unsafe_block = false;
                _ = writeln!(self.output, "@unsafe {}", span.trim_end_matches(','));
            }
        } else if let Some((number, matched)) = &mut self.literal {
            match LITERAL.get(*matched) {
                _ if line.starts_with("hir_id: ") => {}
                Some(expected) if line == *expected => *matched += 1,
                Some(_) => self.literal = None,
                None => {
                    _ = writeln!(self.output, "@literal {number} {}", line.trim_end_matches(','));
                    self.literal = None;
                }
            }
        }
    }

    fn flush(&mut self) {
        if !self.declaration.is_empty() {
            self.output.push_str("@declaration\n");
            self.output.push_str(&self.declaration);
            self.declaration.clear();
        }
    }
}
