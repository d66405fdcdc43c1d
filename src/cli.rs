//! The command line.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use clap::{
    ArgGroup, ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum,
};

use crate::levels::{Level, Lint};
use crate::side_files::SideFile;

/// What the user asked for.
pub struct Request {
    pub task: Task,
    pub input: Input,
    pub options: Options,
    /// In the order of the command line.
    pub levels: Vec<(Lint, Level)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    Check,
    Shapes,
}

pub enum Input {
    Cargo(Box<CargoArgs>),
    C(CArgs),
}

/// Exits with status 2 on a bad command line.
pub fn parse() -> Request {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    // Cargo passes the name of the subcommand first.
    if arguments.get(1).is_some_and(|first| first == "shapecheck") {
        arguments.remove(1);
    }
    let matches = Cli::command().get_matches_from(arguments);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let levels = levels(matches.subcommand().map_or(&matches, |(_, matches)| matches));
    let (task, input, options) = match cli.command {
        Some(Command::C { input, options }) => (Task::Check, Input::C(input), options),
        Some(Command::Shapes { c, options, .. })
            if !c.files.is_empty() || c.compile_commands.is_some() =>
        {
            (Task::Shapes, Input::C(c), options)
        }
        Some(Command::Shapes { cargo, options, .. }) => {
            (Task::Shapes, Input::Cargo(cargo), options)
        }
        None => (Task::Check, Input::Cargo(Box::new(cli.cargo)), cli.options),
    };
    Request { task, input, options, levels }
}

/// The last flag for a lint wins, so their order across the three flags matters.
fn levels(matches: &ArgMatches) -> Vec<(Lint, Level)> {
    let mut settings = Vec::new();
    for (flag, level) in [("allow", Level::Allow), ("warn", Level::Warning), ("deny", Level::Error)]
    {
        let lints = matches.get_many::<Lint>(flag).into_iter().flatten();
        let indices = matches.indices_of(flag).into_iter().flatten();
        settings.extend(indices.zip(lints).map(|(index, &lint)| (index, lint, level)));
    }
    settings.sort_by_key(|&(index, ..)| index);
    settings.into_iter().map(|(_, lint, level)| (lint, level)).collect()
}

/// Proves that unsafe Rust, and the C that it calls, is memory safe at any size
#[derive(Parser)]
#[command(name = "cargo-shapecheck", bin_name = "cargo shapecheck", version)]
#[command(args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    cargo: CargoArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Check C files, with no Cargo project
    #[command(mut_group("c_input", |input| input.required(true)))]
    C {
        #[command(flatten)]
        input: CArgs,
        #[command(flatten)]
        options: Options,
    },
    /// Print the structures that were inferred, as checkers; of C files, or else of the package
    Shapes {
        #[command(flatten)]
        c: CArgs,
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        cargo: Box<CargoArgs>,
    },
}

#[derive(Args)]
pub struct Options {
    /// How to print diagnostics
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
    /// Write every finding and verdict to a JSON file
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Print the heap IR, and check nothing
    #[arg(long, value_name = "STAGE", conflicts_with = "report")]
    pub emit: Option<Emit>,
    /// Do not report a code, `unproved` or `warnings`
    #[arg(short = 'A', long, value_name = "LINT")]
    allow: Vec<Lint>,
    /// Report it as a warning
    #[arg(short = 'W', long, value_name = "LINT")]
    warn: Vec<Lint>,
    /// Report it as an error
    #[arg(short = 'D', long, value_name = "LINT")]
    deny: Vec<Lint>,
    /// Take it that no allocation fails
    #[arg(long)]
    pub assume_malloc_succeeds: bool,
    /// Scale the steps that each proof may take [default: 100]
    #[arg(long, value_name = "PERCENT")]
    pub budget: Option<NonZeroU32>,
    /// Show the disjuncts, iterations and time that each root took
    #[arg(long)]
    pub stats: bool,
    /// Switch a technique off, to measure its effect
    #[arg(long, value_name = "TECHNIQUE", value_delimiter = ',')]
    pub without: Vec<Technique>,
    /// How to keep the sets that shared pointers lie in
    #[arg(long, value_name = "DOMAIN", default_value = "linear")]
    pub set_domain: SetDomain,
    /// Also list what is unproved, and what the proofs assume
    #[arg(short, long, action = clap::ArgAction::Count, conflicts_with = "quiet")]
    pub verbose: u8,
    /// Print diagnostics only
    #[arg(short, long)]
    pub quiet: bool,
    /// Number of parallel jobs [default: the number of processors]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto", env = "CARGO_TERM_COLOR")]
    pub color: clap::ColorChoice,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum MessageFormat {
    Human,
    Short,
    Json,
    JsonDiagnosticShort,
    JsonDiagnosticRenderedAnsi,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Technique {
    Clumping,
    GuidedJoin,
    Decomposition,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum SetDomain {
    Linear,
    Bdd,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    /// As the analysis sees it
    Ir,
    /// As the front ends leave it
    RawIr,
}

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
}

#[derive(Args)]
#[command(next_help_heading = "As for `cargo check`")]
pub struct CargoArgs {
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
    /// Check for this target
    #[arg(long, value_name = "TRIPLE", env = "CARGO_BUILD_TARGET")]
    pub target: Option<String>,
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
    #[arg(long, value_name = "KEY=VALUE")]
    config: Vec<String>,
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
            ("target", self.target.as_slice()),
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
