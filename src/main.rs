//! The `cargo shapecheck` command.

fn main() {}
