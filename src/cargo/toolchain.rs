//! The user's rustc: its release, and what it says about a target.

use std::process::Command;

use shapecheck_ir::Target;

use super::configuration::Configuration;
use crate::error::{Context, Error, Result};

/// The minor version of the first release whose MIR and HIR the driver knows.
const OLDEST: u32 = 88;

pub struct Toolchain {
    pub configuration: Configuration,
    pub host: String,
    pub release: String,
}

impl Toolchain {
    pub fn find() -> Result<Toolchain> {
        let configuration = Configuration::load();
        let text = ask_rustc(&configuration, &["-vV"])?;
        let field = |name| text.lines().find_map(|line| line.strip_prefix(name)).map(str::to_owned);
        match (field("host: "), field("release: ")) {
            (_, Some(release)) if minor_version(&release).is_some_and(|it| it < OLDEST) => {
                Err(Error::new(format!(
                    "Rust {release} is too old: shapecheck reads 1.{OLDEST} and later; try `cargo +stable shapecheck`"
                )))
            }
            (Some(host), Some(release)) => Ok(Toolchain { configuration, host, release }),
            _ => Err(Error::new("`rustc -vV` names no host and release; check `RUSTC`")),
        }
    }

    pub fn target(&self, triple: Option<&str>) -> Result<Target> {
        let triple = triple.unwrap_or(&self.host);
        let is_usual = ["x86_64-", "aarch64-"].iter().any(|start| triple.starts_with(start));
        if is_usual && !triple.ends_with("32") && !triple.ends_with(".json") {
            return Ok(Target { pointer_size: 8 });
        }
        let cfg = ask_rustc(&self.configuration, &["--print", "cfg", "--target", triple])?;
        let has = |setting| cfg.lines().any(|line| line == setting);
        match has("target_endian=\"little\"") {
            true if has("target_pointer_width=\"64\"") => Ok(Target { pointer_size: 8 }),
            true if has("target_pointer_width=\"32\"") => Ok(Target { pointer_size: 4 }),
            _ => Err(Error::new(format!(
                "`{triple}` is not a little-endian target of 32 or 64 bits; choose one with `--target`"
            ))),
        }
    }
}

fn minor_version(release: &str) -> Option<u32> {
    release.strip_prefix("1.")?.split('.').next()?.parse().ok()
}

fn ask_rustc(configuration: &Configuration, arguments: &[&str]) -> Result<String> {
    let rustc = configuration.rustc();
    let output = Command::new(&rustc).args(arguments).output().cannot("run", &rustc)?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).trim()).cannot("run", &rustc);
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
