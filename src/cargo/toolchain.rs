//! The user's compilers: which they are, and what rustc says about itself and about a target.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use shapecheck_driver::{digest, file_digest};
use shapecheck_ir::Target;

use super::configuration::Configuration;
use super::shim::Language;
use crate::cli::CargoArgs;
use crate::error::{Context, Error, Result};

/// The minor version of the first release whose MIR and HIR the driver knows.
const OLDEST: u32 = 88;

/// Besides those that start with `RUSTC_`, the variables that change what a compiler does.
const COMPILER_VARIABLES: [&str; 5] =
    ["CPATH", "C_INCLUDE_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "SDKROOT"];

/// What the user has named for each [`Language`].
pub type CCompilers = [Option<String>; 2];

pub struct Toolchain {
    pub configuration: Configuration,
    rustc: PathBuf,
    pub rustc_wrapper: Option<PathBuf>,
    /// By the targets that may be built for.
    pub c_compilers: BTreeMap<String, CCompilers>,
    pub host: String,
    pub release: String,
    /// Changes when a compiler, or its environment, does.
    pub identity: String,
}

impl Toolchain {
    pub fn find(arguments: &CargoArgs) -> Result<Toolchain> {
        let configuration = Configuration::load(&arguments.config);
        let rustc = configuration.rustc().unwrap_or("rustc".into());
        let version = ask(&[&rustc], &["-vV"])?;
        let field =
            |name| version.lines().find_map(|line| line.strip_prefix(name)).map(str::to_owned);
        let (Some(host), Some(release)) = (field("host: "), field("release: ")) else {
            return Err(Error::new("`rustc -vV` names no host and release; check `RUSTC`"));
        };
        if minor_version(&release).is_some_and(|it| it < OLDEST) {
            return Err(Error::new(format!(
                "Rust {release} is too old: shapecheck reads 1.{OLDEST} and later; try `cargo +stable shapecheck`"
            )));
        }
        let mut targets = if arguments.target.is_empty() {
            configuration.targets()
        } else {
            arguments.target.clone()
        };
        targets.extend(targets.is_empty().then(|| host.clone()));
        let c_compilers = targets.into_iter().map(|target| {
            let target = if target == "host-tuple" { host.clone() } else { target };
            let compilers = Language::ALL.map(|it| c_compiler(&configuration, it, &host, &target));
            (target, compilers)
        });
        let (c_compilers, rustc_wrapper) = (c_compilers.collect(), configuration.rustc_wrapper());
        let identity = String::new();
        let toolchain =
            Toolchain { configuration, rustc, rustc_wrapper, c_compilers, host, release, identity };
        Ok(Toolchain { identity: digest([version, toolchain.describe_programs()]), ..toolchain })
    }

    /// The content of each program, and what they take from the environment.
    fn describe_programs(&self) -> String {
        let workspace_wrapper = self.configuration.workspace_wrapper();
        let wrappers = self.rustc_wrapper.iter().chain(&workspace_wrapper);
        let chain: Vec<&Path> = wrappers.chain([&self.rustc]).map(|it| &**it).collect();
        // A script of the user's may add flags that it takes from anywhere.
        let cfg = (chain != ["rustc"].map(Path::new)).then(|| ask(&chain, &["--print=cfg"]).ok());
        let mut chosen: Vec<_> = self.c_compilers.iter().collect();
        chosen.retain(|(_, compilers)| compilers.iter().any(Option::is_some));
        let c_words = self.c_compilers.values().flat_map(|compilers| {
            Language::ALL
                .into_iter()
                .zip(compilers)
                .flat_map(|(it, name)| it.compiler(name.as_deref()))
        });
        let programs = chain.iter().map(PathBuf::from).chain(c_words.map(PathBuf::from));
        let contents: BTreeMap<_, _> = programs
            .map(|name| (name.clone(), file_digest(&which::which(&name).unwrap_or(name))))
            .collect();
        let variables: BTreeMap<_, _> = std::env::vars_os()
            .filter(|(name, _)| {
                name.to_str()
                    .is_some_and(|it| it.starts_with("RUSTC_") || COMPILER_VARIABLES.contains(&it))
            })
            .collect();
        format!("{:?}", (cfg, chosen, contents, variables))
    }

    pub fn target(&self, triple: Option<&str>) -> Result<Target> {
        let triple = triple.unwrap_or(&self.host);
        let is_usual = ["x86_64-", "aarch64-"].iter().any(|start| triple.starts_with(start));
        if is_usual && !triple.ends_with("32") && !triple.ends_with(".json") {
            return Ok(Target { pointer_size: 8 });
        }
        let cfg = ask(&[&self.rustc], &["--print", "cfg", "--target", triple])?;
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

/// What the `cc` crate would find.
fn c_compiler(
    configuration: &Configuration,
    language: Language,
    host: &str,
    target: &str,
) -> Option<String> {
    let (name, side) = (language.variable(), if host == target { "HOST" } else { "TARGET" });
    let underscored = target.replace(['-', '.'], "_");
    [
        format!("{name}_{target}"),
        format!("{name}_{underscored}"),
        format!("{side}_{name}"),
        name.into(),
    ]
    .into_iter()
    .find_map(|variable| configuration.variable(&variable))
}

/// `chain` is rustc, after any wrappers.
fn ask(chain: &[&Path], arguments: &[&str]) -> Result<String> {
    let program = chain[0];
    let output = Command::new(program).args(&chain[1..]).args(arguments).output();
    let output = output.cannot("run", program)?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).trim()).cannot("run", program);
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
