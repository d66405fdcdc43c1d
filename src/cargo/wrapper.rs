//! The rustc wrapper. It leaves each crate's command beside the crate's metadata, where it stays
//! true for as long as cargo finds the crate fresh.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use shapecheck_driver::Invocation;

use super::configuration::Configuration;
use super::{digest, write_record};
use crate::error::{Context, Error, Result};

/// The user's own wrapper, if any.
const INNER_WRAPPER: &str = "SHAPECHECK_RUSTC_WRAPPER";
/// Digests of the user's variables. They are not recorded, since they may hold secrets.
const INHERITED: &str = "SHAPECHECK_INHERITED";

pub fn configure(cargo: &mut Command, configuration: &Configuration, wrapper: &Path) {
    let inherited: Vec<_> = variables().map(digest).collect();
    cargo.env(INNER_WRAPPER, configuration.rustc_wrapper()).env(INHERITED, inherited.join(","));
    cargo.env("RUSTC_WRAPPER", wrapper).env_remove("RUSTC_WORKSPACE_WRAPPER");
    // An empty one turns off cargo's cache of what rustc says about itself.
    if configuration.may_wrap_workspace() {
        cargo.env("RUSTC_WORKSPACE_WRAPPER", "");
    }
}

pub fn record_path(metadata: &Path) -> PathBuf {
    metadata.with_extension("shapecheck.json")
}

pub fn run() -> Result<ExitStatus> {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    let Some((rustc, arguments)) = words.split_first() else {
        return Err(Error::new("the rustc wrapper is for cargo to run"));
    };
    record(rustc.into(), arguments)?;
    let inner = std::env::var_os(INNER_WRAPPER).filter(|inner| !inner.is_empty());
    let mut command = Command::new(inner.as_ref().unwrap_or(rustc));
    command.args(if inner.is_some() { &words[..] } else { arguments });
    command.status().cannot("run", command.get_program())
}

fn record(rustc: PathBuf, arguments: &[OsString]) -> Result<()> {
    let mut args = Vec::new();
    for argument in arguments.iter().map(|argument| argument.to_string_lossy()) {
        // Cargo deletes its argument files.
        match argument.strip_prefix('@') {
            Some(file) => {
                args.extend(
                    std::fs::read_to_string(file).cannot("read", file)?.lines().map(Into::into),
                );
            }
            None => args.push(argument.into_owned()),
        }
    }
    let suffix = values(&args, "-C").find_map(|option| option.strip_prefix("extra-filename="));
    let (Some(name), Some(directory), Some(suffix)) =
        (values(&args, "--crate-name").next(), values(&args, "--out-dir").next(), suffix)
    else {
        return Ok(());
    };
    let path = record_path(&Path::new(directory).join(format!("lib{name}{suffix}.rmeta")));
    let inherited = std::env::var(INHERITED).unwrap_or_default();
    let is_for_this_crate = |variable: &(String, String)| match &*variable.0 {
        "CARGO_MAKEFLAGS" | INHERITED => false,
        name if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") => true,
        _ => !inherited.contains(&digest(variable)),
    };
    let mut env: Vec<_> = variables().filter(is_for_this_crate).collect();
    env.sort();
    let cwd = std::env::current_dir().cannot("find", ".")?;
    write_record(&path, &Invocation { rustc, args, env, cwd, selected: false })
}

fn variables() -> impl Iterator<Item = (String, String)> {
    std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
}

/// The argument after each `flag`, which is how cargo passes values.
pub fn values<'a>(args: &'a [String], flag: &'a str) -> impl Iterator<Item = &'a str> {
    args.windows(2).filter(move |pair| pair[0] == flag).map(|pair| &*pair[1])
}

pub fn variable<'a>(invocation: &'a Invocation, name: &str) -> Option<&'a str> {
    invocation.env.iter().find(|(other, _)| other == name).map(|(_, value)| &**value)
}
