//! The command line.

mod inputs;
mod message_format;
mod options;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

pub use self::inputs::{CArgs, CargoArgs};
pub use self::message_format::MessageFormat;
pub use self::options::{Emit, Options, SetDomain, Technique};
use crate::error::{Error, Result};
use crate::levels::{Level, Lint};
use crate::partition::Parts;

pub enum Action {
    Check(Box<Request>),
    Explain(Option<Lint>),
    /// The help, the version, or what is wrong with the command line.
    Usage(clap::Error),
}

/// A check that the user asked for.
pub struct Request {
    pub task: Task,
    pub input: Input,
    pub options: Options,
    /// In the order of the command line.
    pub levels: Vec<(Lint, Level)>,
    /// The command line itself.
    pub arguments: Vec<String>,
}

pub enum Task {
    Check,
    Shapes,
    Merge(Parts),
}

pub enum Input {
    Cargo(Box<CargoArgs>),
    C(CArgs),
}

pub fn parse() -> Result<Action> {
    let mut arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    // Cargo passes the name of the subcommand first.
    if arguments.first().is_some_and(|first| first == "shapecheck") {
        arguments.remove(0);
    }
    let matches = Cli::command().try_get_matches_from(&arguments);
    let (cli, matches) = match matches.and_then(|it| Ok((Cli::from_arg_matches(&it)?, it))) {
        Ok(parsed) => parsed,
        Err(message) => return Ok(Action::Usage(message)),
    };
    let (task, input, options) = match cli.command {
        Some(Command::Explain { lint }) => return Ok(Action::Explain(lint)),
        Some(Command::Merge { parts, options }) => merge(Parts::read(&parts)?, options)?,
        _ => cli.into_check().ok_or_else(|| Error::internal("a command is not handled"))?,
    };
    let levels = levels(matches.subcommand().map_or(&matches, |(_, matches)| matches));
    let arguments = arguments.iter().map(|it| it.to_string_lossy().into_owned()).collect();
    Ok(Action::Check(Box::new(Request { task, input, options, levels, arguments })))
}

/// What is checked, and how, is up to the parts. What is said about it is up to `options`.
fn merge(parts: Parts, options: Options) -> Result<(Task, Input, Options)> {
    let check = Cli::try_parse_from(&parts.arguments).ok().and_then(Cli::into_check);
    let (_, input, theirs) = check
        .ok_or_else(|| Error::new("the first part is damaged: its arguments are not valid"))?;
    let Options { assume_malloc_succeeds, budget, without, set_domain, .. } = theirs;
    let options =
        Options { assume_malloc_succeeds, budget, without, set_domain, partition: None, ..options };
    Ok((Task::Merge(parts), input, options))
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
#[command(args_conflicts_with_subcommands = true, no_binary_name = true)]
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
        /// Keep a cache in the `shapecheck` folder of this directory
        #[arg(long, value_name = "DIRECTORY")]
        target_dir: Option<PathBuf>,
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
    /// Say what a code means, with an example; or list the codes
    Explain {
        #[arg(value_name = "CODE")]
        lint: Option<Lint>,
    },
    /// Put together the reports of a check that was split with `--partition`
    Merge {
        /// The report of each part
        #[arg(value_name = "REPORT", required = true)]
        parts: Vec<PathBuf>,
        #[command(flatten)]
        options: Options,
    },
}

impl Cli {
    fn into_check(self) -> Option<(Task, Input, Options)> {
        Some(match self.command {
            None => (Task::Check, Input::Cargo(Box::new(self.cargo)), self.options),
            Some(Command::C { input, target_dir, options }) => {
                (Task::Check, Input::C(CArgs { target_dir, ..input }), options)
            }
            Some(Command::Shapes { c, options, cargo })
                if !c.files.is_empty() || c.compile_commands.is_some() =>
            {
                (Task::Shapes, Input::C(CArgs { target_dir: cargo.target_dir, ..c }), options)
            }
            Some(Command::Shapes { cargo, options, .. }) => {
                (Task::Shapes, Input::Cargo(cargo), options)
            }
            Some(Command::Explain { .. } | Command::Merge { .. }) => return None,
        })
    }
}
