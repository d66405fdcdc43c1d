//! `--message-format`, which takes lists and repeats as cargo's does.

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueEnum};

const FLAG: &str = "message-format";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct MessageFormat {
    /// Whether standard output gets cargo's stream of messages.
    pub is_json: bool,
    /// Whether a diagnostic is rendered as one line.
    pub is_short: bool,
    /// Whether the `rendered` field has colours.
    pub is_ansi: bool,
    /// Whether diagnostics are in the stream, and not on standard error.
    pub has_json_diagnostics: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Word {
    Human,
    Short,
    Json,
    JsonDiagnosticShort,
    JsonDiagnosticRenderedAnsi,
    JsonRenderDiagnostics,
}

impl FromArgMatches for MessageFormat {
    fn from_arg_matches(matches: &ArgMatches) -> Result<MessageFormat, clap::Error> {
        let words: Vec<Word> = matches.get_many(FLAG).into_iter().flatten().copied().collect();
        let is_json = !matches!(words.first(), None | Some(Word::Human | Word::Short));
        // Only the first word chooses a kind of format. The others can only refine JSON.
        let refines = |word: &Word| !matches!(word, Word::Human | Word::Short | Word::Json);
        if !words.iter().skip(1).all(|word| is_json && refines(word)) {
            let message = "cannot specify two kinds of `message-format` arguments\n";
            return Err(clap::Error::raw(ErrorKind::ArgumentConflict, message));
        }
        Ok(MessageFormat {
            is_json,
            is_short: words.contains(&Word::Short) || words.contains(&Word::JsonDiagnosticShort),
            is_ansi: words.contains(&Word::JsonDiagnosticRenderedAnsi),
            has_json_diagnostics: is_json && !words.contains(&Word::JsonRenderDiagnostics),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        MessageFormat::from_arg_matches(matches).map(|format| *self = format)
    }
}

impl Args for MessageFormat {
    fn augment_args(command: Command) -> Command {
        let flag = Arg::new(FLAG)
            .long(FLAG)
            .help("How to print diagnostics")
            .value_name("FORMAT")
            .value_parser(clap::value_parser!(Word))
            .default_value("human")
            .value_delimiter(',')
            .ignore_case(true)
            .action(ArgAction::Append);
        command.arg(flag)
    }

    fn augment_args_for_update(command: Command) -> Command {
        MessageFormat::augment_args(command)
    }
}
