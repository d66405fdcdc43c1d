//! The arguments that say what to check.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use crate::published::Published;
use crate::side_files::SideFile;

#[derive(Args)]
#[command(group(ArgGroup::new("c_input").multiple(true)))]
pub struct CArgs {
    /// The files of one program
    #[arg(value_name = "FILE", group = "c_input")]
    pub files: Vec<PathBuf>,
    /// Take the files and their flags from a compilation database; FILEs then select among them
    #[arg(long, value_name = "JSON", group = "c_input")]
    pub compile_commands: Option<PathBuf>,
    /// Read checkers and contracts for FILE from SIDE, as if they were at its end
    #[arg(long, value_name = "FILE=SIDE", requires = "c_input")]
    pub contracts: Vec<SideFile>,
    /// Read levels, the budget and other settings from here [default: shapecheck.toml]
    #[arg(long, value_name = "FILE", requires = "c_input")]
    pub settings: Option<PathBuf>,
    /// Follow the memory-safety rules of SV-COMP
    #[arg(long, requires = "c_input")]
    pub sv_comp: bool,
    /// Flags for the C compiler, which `CC` names
    #[arg(last = true, value_name = "FLAG", requires = "c_input")]
    pub flags: Vec<String>,
    #[arg(skip)]
    pub target_dir: Option<PathBuf>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "As for `cargo check`")]
pub struct CargoArgs {
    /// Check a copy of a published crate
    #[arg(long = "crate", value_name = "NAME@VERSION", help_heading = None::<&str>)]
    #[arg(conflicts_with_all = ["package", "workspace", "manifest_path", "locked", "frozen"])]
    pub published: Option<Published>,
    /// Package to check, which may be a dependency
    #[arg(short, long, value_name = "SPEC")]
    pub package: Vec<String>,
    /// Check every package in the workspace
    #[arg(long, alias = "all")]
    pub workspace: bool,
    /// Leave a package out
    #[arg(long, value_name = "SPEC", requires = "workspace")]
    pub exclude: Vec<String>,
    /// Check the library
    #[arg(long)]
    lib: bool,
    /// Check every binary
    #[arg(long)]
    bins: bool,
    /// Check one binary
    #[arg(long, value_name = "NAME")]
    bin: Vec<String>,
    /// Check every example
    #[arg(long)]
    examples: bool,
    /// Check one example
    #[arg(long, value_name = "NAME")]
    example: Vec<String>,
    /// Check every test target
    #[arg(long)]
    tests: bool,
    /// Check one test target
    #[arg(long, value_name = "NAME")]
    test: Vec<String>,
    /// Check every benchmark
    #[arg(long)]
    benches: bool,
    /// Check one benchmark
    #[arg(long, value_name = "NAME")]
    bench: Vec<String>,
    /// Check every target
    #[arg(long)]
    all_targets: bool,
    /// Features to turn on, separated by spaces or commas
    #[arg(short = 'F', long)]
    features: Vec<String>,
    /// Turn on every feature
    #[arg(long)]
    all_features: bool,
    /// Leave the `default` feature off
    #[arg(long)]
    no_default_features: bool,
    /// Check for this target; may be repeated
    #[arg(long, value_name = "TRIPLE")]
    pub target: Vec<String>,
    /// Build in the `shapecheck` folder of this directory
    #[arg(long, value_name = "DIRECTORY")]
    pub target_dir: Option<PathBuf>,
    /// Use the release profile
    #[arg(short, long, conflicts_with = "profile")]
    release: bool,
    /// Use this profile
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    /// Override a value of cargo's configuration
    #[arg(long, value_name = "KEY=VALUE|PATH")]
    pub config: Vec<String>,
    /// Build as many crates as possible, and name each that does not compile
    #[arg(long)]
    pub keep_going: bool,
    /// Have cargo write a report of how long the build took
    #[arg(long, value_name = "FORMATS", require_equals = true)]
    pub timings: Option<Option<String>>,
    /// Ignore the `rust-version` of packages
    #[arg(long)]
    ignore_rust_version: bool,
    /// Require that Cargo.lock stays as it is
    #[arg(long)]
    locked: bool,
    /// Do not use the network
    #[arg(long)]
    offline: bool,
    /// Both `--locked` and `--offline`
    #[arg(long)]
    frozen: bool,
}

impl CargoArgs {
    /// The flags that every cargo command takes.
    pub fn common_flags(&self) -> Vec<String> {
        let switches =
            [("locked", self.locked), ("offline", self.offline), ("frozen", self.frozen)];
        flags(&switches, &[("config", &self.config)])
    }

    /// Whether a target is selected that may use development dependencies.
    pub fn selects_tests(&self) -> bool {
        let named = [&self.test, &self.bench, &self.example].iter().any(|it| !it.is_empty());
        named || self.tests || self.benches || self.examples || self.all_targets
    }

    pub fn check_flags(&self) -> Vec<String> {
        let switches = [
            ("workspace", self.workspace),
            ("lib", self.lib),
            ("bins", self.bins),
            ("examples", self.examples),
            ("tests", self.tests),
            ("benches", self.benches),
            ("all-targets", self.all_targets),
            ("all-features", self.all_features),
            ("no-default-features", self.no_default_features),
            ("release", self.release),
            ("keep-going", self.keep_going),
            ("timings", self.timings == Some(None)),
            ("ignore-rust-version", self.ignore_rust_version),
        ];
        let values: [(_, &[String]); _] = [
            ("package", &self.package),
            ("exclude", &self.exclude),
            ("bin", &self.bin),
            ("example", &self.example),
            ("test", &self.test),
            ("bench", &self.bench),
            ("features", &self.features),
            ("target", &self.target),
            ("timings", self.timings.as_ref().map_or(&[], Option::as_slice)),
            ("profile", self.profile.as_slice()),
        ];
        flags(&switches, &values)
    }
}

fn flags(switches: &[(&str, bool)], values: &[(&str, &[String])]) -> Vec<String> {
    let switches = switches.iter().filter(|(_, is_on)| *is_on).map(|(name, _)| format!("--{name}"));
    let values = values
        .iter()
        .flat_map(|(name, values)| values.iter().map(move |value| format!("--{name}={value}")));
    switches.chain(values).collect()
}
