//! Tells from their words that the selected crates have no unsafe code, which spares reading them.
//! Any doubt counts against that.

use rayon::prelude::*;
use shapecheck_driver::{Invocation, glance};

use crate::tokens::{self, Kind};

pub fn is_all_safe(invocations: &[Invocation]) -> bool {
    let selected = || invocations.par_iter().filter(|invocation| invocation.selected);
    // A macro of a dependency may expand to anything.
    let expands_safely = |invocation: &Invocation| {
        !invocation.args.iter().any(|arg| arg.starts_with("--extern"))
            || glance::expanded(invocation).is_some_and(|text| is_safe(&text))
    };
    selected().all(is_written_safely) && selected().all(expands_safely)
}

fn is_written_safely(invocation: &Invocation) -> bool {
    let is_safe = |bytes: Vec<u8>| is_safe(&String::from_utf8_lossy(&bytes));
    let files = glance::source_files(invocation).unwrap_or_default();
    !files.is_empty() && files.iter().all(|file| std::fs::read(file).is_ok_and(is_safe))
}

fn is_safe(source: &str) -> bool {
    let mut code = tokens::split(source, true);
    code.retain(|token| token.kind != Kind::Comment);
    code.windows(2).all(|pair| match (pair[0].text, pair[1].text) {
        ("unsafe", "impl") | ("extern", "crate") => true,
        ("unsafe" | "extern" | "no_mangle" | "export_name", _) => false,
        // A release build may have other files than those of the check.
        (word, _) => word != "debug_assertions",
    })
}
