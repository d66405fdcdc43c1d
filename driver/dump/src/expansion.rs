//! A crate with its macros expanded, which rustc prints for far less than a dump costs.
//!
//! Guarantees that a crate is called safe only if its dump would show nothing unsafe. Any doubt counts
//! against that, and the dump then decides.

use std::process::Stdio;
use std::time::SystemTime;

use proc_macro2::{TokenStream, TokenTree};
use serde::{Deserialize, Serialize};

use crate::command::names_debug_assertions;
use crate::inputs::listed_files;
use crate::{CrateCommand, Inputs, digest};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Expansion {
    /// A procedural macro may read anything and not say so, but what it makes of that shows here.
    pub digest: String,
    pub is_safe: bool,
    pub inputs: Inputs,
}

impl Expansion {
    /// None if rustc fails.
    pub fn of(command: &CrateCommand) -> Option<Expansion> {
        let (start, folder) = (SystemTime::now(), tempfile::tempdir().ok()?);
        let mut rustc = command.side_run();
        rustc.args(["-Zunpretty=expanded", "--emit=dep-info", "--out-dir"]).arg(folder.path());
        let output = rustc.stderr(Stdio::null()).output().ok().filter(|it| it.status.success())?;
        let dep_info = std::fs::read_to_string(command.dep_info_in(folder.path())?).ok()?;
        let is_safe = !command.has_crate_type("proc-macro")
            && !names_debug_assertions(listed_files(&dep_info).map(|it| command.absolute(&it)))
            && str::from_utf8(&output.stdout).is_ok_and(is_safe);
        let inputs = Inputs::of_run(command, &dep_info, start);
        Some(Expansion { digest: digest([&output.stdout]), is_safe, inputs })
    }
}

fn is_safe(expansion: &str) -> bool {
    // rustc prints a shebang as it is, and something else follows that.
    let code = match expansion.starts_with("#!") && !expansion.starts_with("#![") {
        true => expansion.split_once('\n').map_or("", |(_, code)| code),
        false => expansion,
    };
    let Ok(tokens) = code.parse::<TokenStream>() else { return false };
    let mut pending = vec![tokens];
    while let Some(tokens) = pending.pop() {
        // Punctuation is left out, and a group or a literal is an empty word.
        let mut words = Vec::new();
        for token in tokens {
            match token {
                TokenTree::Ident(word) => words.push(word.to_string()),
                TokenTree::Literal(_) => words.push(String::new()),
                TokenTree::Group(group) => {
                    words.push(String::new());
                    pending.push(group.stream());
                }
                TokenTree::Punct(_) => {}
            }
        }
        let words: Vec<&str> = words.iter().map(|word| word.trim_start_matches("r#")).collect();
        if (0..words.len()).any(|start| may_be_unsafe(&words[start..])) {
            return false;
        }
    }
    true
}

fn may_be_unsafe(words: &[&str]) -> bool {
    match words {
        // `#[derive(Clone, Copy)]` writes the first, and nothing else may name that trait.
        ["unsafe", "impl", "core", "clone", "TrivialClone", ..] | ["extern", "crate", ..] => false,
        ["unsafe" | "extern" | "no_mangle" | "export_name" | "global_asm", ..] => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_counts() {
        let derived = "unsafe impl ::core::clone::TrivialClone for A {}";
        assert!(is_safe(&format!(
            "/// unsafe\nextern crate std; const A: &str = \"unsafe\"; {derived}"
        )));
        for code in ["unsafe impl Send for A {}", "macro_rules! a { () => { unsafe {} } }", "("] {
            assert!(!is_safe(code), "{code}");
        }
        assert!(!is_safe("#!/bin/run a/*\nunsafe fn f() {} // */"));
    }
}
