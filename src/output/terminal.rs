//! Colour, and the progress bar.

use std::io::IsTerminal;
use std::time::Duration;

use clap::ColorChoice;
use colored::Colorize;
use indicatif::{ProgressBar, ProgressStyle};

use super::escape;
use crate::cli::Options;

/// Shows progress on standard error while it lives, if that is a terminal.
pub struct Terminal {
    bar: ProgressBar,
}

impl Terminal {
    /// Also settles whether anything that this process prints is coloured.
    pub fn new(options: &Options) -> Terminal {
        let is_terminal = std::io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|it| it != "dumb");
        colored::control::set_override(match options.color {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => {
                is_terminal && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty())
            }
        });
        if options.quiet || !is_terminal {
            return Terminal { bar: ProgressBar::hidden() };
        }
        let terminal = Terminal { bar: ProgressBar::no_length() };
        terminal.status("", "");
        terminal.bar.enable_steady_tick(Duration::from_millis(200));
        terminal
    }

    pub fn status(&self, verb: &str, subject: &str) {
        self.show("{prefix} {wide_msg}", verb, subject);
    }

    pub fn count(&self, verb: &str, done: usize, total: usize, subject: &str) {
        self.bar.set_length(total as u64);
        self.bar.set_position(done as u64);
        self.show("{prefix} [{bar:25}] {pos}/{len}: {wide_msg}", verb, subject);
    }

    fn show(&self, template: &str, verb: &str, subject: &str) {
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.bar.set_style(style.progress_chars("=> "));
        }
        self.bar.set_prefix(format!("{verb:>12}").cyan().bold().to_string());
        self.bar.set_message(escape::line(subject));
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
