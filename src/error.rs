//! Why a check could not run.

use std::fmt::{self, Display};
use std::path::Path;

pub type Result<T> = std::result::Result<T, Error>;

/// A message that names the cause and, where there is one, the cure.
#[derive(Debug)]
pub struct Error(String);

impl Error {
    pub fn new(message: impl Display) -> Error {
        Error(message.to_string())
    }

    pub fn internal(cause: impl Display) -> Error {
        Error(format!("shapecheck has a bug, so nothing was checked: {cause}"))
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

pub trait Context<T> {
    /// Reads "cannot ACTION `PATH`: CAUSE".
    fn cannot(self, action: &str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Display> Context<T> for std::result::Result<T, E> {
    fn cannot(self, action: &str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|cause| {
            Error(format!("cannot {action} `{}`: {cause}", path.as_ref().display()))
        })
    }
}

/// Says that `word` is no `kind` of thing that we know, and suggests the nearest one that is.
pub fn unknown<'a>(kind: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let likeness = |other: &&&str| (strsim::jaro_winkler(word, other) * 100.0) as u32;
    match known.iter().max_by_key(likeness).filter(|nearest| likeness(nearest) >= 75) {
        Some(nearest) => format!("unknown {kind} `{word}`; did you mean `{nearest}`?"),
        None => format!("unknown {kind} `{word}`; expected one of {}", known.join(", ")),
    }
}
