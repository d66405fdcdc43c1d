//! The text form of the IR, which `docs/ir.md` describes. Printing a program and parsing the text
//! gives the same program.

mod line;
mod parse;
mod parse_body;
mod print;
mod words;

pub use line::ParseError;
pub use parse::parse;
