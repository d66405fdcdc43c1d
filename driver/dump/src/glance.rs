//! Quick looks at a crate that cargo has checked, for far less than a dump costs.

use std::path::PathBuf;
use std::process::Stdio;

use crate::{CrateCommand, Invocation, listed_files};

/// The files that the check read.
pub fn source_files(invocation: &Invocation) -> Option<Vec<PathBuf>> {
    let command = CrateCommand::new(invocation);
    let (name, suffix) = (command.crate_name()?, command.codegen_option("extra-filename")?);
    let path = command.absolute(command.value("--out-dir")?).join(format!("{name}{suffix}.d"));
    let makefile = std::fs::read_to_string(path).ok()?;
    Some(listed_files(&makefile).map(|file| command.absolute(&file)).collect())
}

/// The source, with its macros expanded.
pub fn expanded(invocation: &Invocation) -> Option<String> {
    let mut rustc = CrateCommand::new(invocation).side_run();
    let output = rustc.arg("-Zunpretty=expanded").stderr(Stdio::null()).output().ok()?;
    String::from_utf8(output.stdout).ok().filter(|_| output.status.success())
}
