//! What a check tells the copies of this binary that cargo runs in place of the compilers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};
use shapecheck_driver::digest;

use super::toolchain::{CCompilers, Toolchain};
use crate::error::{Error, Result};

const VARIABLE: &str = "SHAPECHECK_BUILD";

#[derive(Serialize, Deserialize)]
pub struct BuildContext {
    /// Tells this check from every other.
    pub run: String,
    temporary: PathBuf,
    /// The user's own, if any.
    pub rustc_wrapper: Option<PathBuf>,
    /// By target.
    pub c_compilers: BTreeMap<String, CCompilers>,
    /// Digests of the user's variables. Records leave those out, since they may hold secrets.
    inherited: BTreeMap<String, String>,
}

impl BuildContext {
    pub fn new(toolchain: &Toolchain, temporary: &Path) -> BuildContext {
        BuildContext {
            run: format!("{:?}", (std::time::SystemTime::now(), std::process::id())),
            temporary: temporary.to_owned(),
            rustc_wrapper: toolchain.rustc_wrapper.clone(),
            c_compilers: toolchain.c_compilers.clone(),
            inherited: variables().map(|(name, value)| (name, digest([value]))).collect(),
        }
    }

    pub fn give_to(&self, cargo: &mut Command) -> Result<()> {
        cargo.env(VARIABLE, serde_json::to_string(self).map_err(Error::new)?);
        Ok(())
    }

    /// None if a build has cleared the environment, or no check started it.
    pub fn receive() -> Option<BuildContext> {
        let context: BuildContext = serde_json::from_str(&std::env::var(VARIABLE).ok()?).ok()?;
        _ = tempfile::env::override_temp_dir(&context.temporary);
        Some(context)
    }

    /// The variables of this process that cargo or a build script has set.
    pub fn set_variables(&self) -> Vec<(String, String)> {
        let is_set = |(name, value): &(String, String)| match &**name {
            "CARGO_MAKEFLAGS" | "MAKEFLAGS" | "MFLAGS" | VARIABLE => false,
            name if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") => true,
            name => self.inherited.get(name) != Some(&digest([value])),
        };
        let mut set: Vec<_> = variables().filter(is_set).collect();
        set.sort();
        set
    }

    /// The names of those that they have removed.
    pub fn removed_variables(&self) -> impl Iterator<Item = String> {
        self.inherited.keys().filter(|name| std::env::var_os(name).is_none()).cloned()
    }
}

fn variables() -> impl Iterator<Item = (String, String)> {
    std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
}
