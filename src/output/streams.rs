//! Standard output and standard error. All text is escaped on its way there, and a write that
//! fails decides the exit status.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;
use std::sync::OnceLock;

use colored::{ColoredString, Colorize};

use super::escape;
use crate::error::{Error, Result};

/// The first write that failed. The check goes on, so that its files are still written.
static FAILURE: OnceLock<Error> = OnceLock::new();

pub fn to_stdout(text: &str) {
    write_stdout(&escape::lines(text));
}

pub fn to_stderr(text: &str) {
    write_stderr(&escape::lines(text));
}

pub(super) fn json_to_stdout(json: &str) {
    write_stdout(&escape::json(json));
}

/// Text with our own colours, whose other parts the caller has escaped.
pub(super) fn styled_to_stderr(text: &str) {
    write_stderr(&escape::styled(text));
}

pub(super) fn tagged_to_stderr(tag: ColoredString, text: &str) {
    write_stderr(&format!("{tag} {}", escape::lines(text)));
}

/// Shows why the command failed, if it did, and gives its exit status.
pub fn finish(result: Result<ExitCode>) -> ExitCode {
    for error in result.as_ref().err().into_iter().chain(FAILURE.get()) {
        tagged_to_stderr("error:".red().bold(), &error.to_string());
    }
    result.ok().filter(|_| FAILURE.get().is_none()).unwrap_or(ExitCode::from(2))
}

/// Shows the help, the version or what is wrong with the command line, and gives the exit status.
pub fn usage(message: &clap::Error) -> ExitCode {
    let needs_escapes = |argument: &str| escape::line(argument) != argument;
    if !message.use_stderr() {
        remember("standard output", message.print());
        return ExitCode::SUCCESS;
    } else if std::env::args_os().any(|it| needs_escapes(&it.to_string_lossy())) {
        // The message quotes arguments, which may be the names of files.
        to_stderr(message.to_string().trim_end());
    } else {
        remember("standard error", message.print());
    }
    ExitCode::from(2)
}

/// Starts the trace that `SHAPECHECK_LOG` asks for, which names the user's functions.
pub fn start_log() {
    let mut log = env_logger::Builder::from_env("SHAPECHECK_LOG");
    log.format(|_, record| {
        to_stderr(&format!("[{:<5} {}] {}", record.level(), record.target(), record.args()));
        Ok(())
    });
    log.init();
}

fn write_stdout(line: &str) {
    remember("standard output", writeln!(io::stdout(), "{line}"));
}

fn write_stderr(line: &str) {
    remember("standard error", writeln!(io::stderr(), "{line}"));
}

/// A closed pipe is no failure: its reader has seen enough, and the exit status still counts.
fn remember(stream: &str, written: io::Result<()>) {
    if let Err(cause) = written
        && cause.kind() != ErrorKind::BrokenPipe
    {
        FAILURE.get_or_init(|| Error::new(format!("cannot write to {stream}: {cause}")));
    }
}
