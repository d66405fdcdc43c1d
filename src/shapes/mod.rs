//! `cargo shapecheck shapes`: prints learned shapes as checkers, in the language of each type.
//!
//! A checker can say less than a shape, so what it cannot say is left out. It is then weaker than
//! the shape, and never stronger.

mod cases;
mod checker;
mod source;
mod syntax;

use shapecheck_analysis::Shape;
use shapecheck_ir::Program;

/// Empty if no shape can be written.
pub fn print(program: &Program, shapes: &[Shape]) -> String {
    source::write(&checker::plan(program, shapes))
}

#[cfg(test)]
mod tests;
