//! Reads from a report which functions are settled, and what kind of cause holds up the others.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r" \([^ ()]+:\d+\)| at \S+:\d+"));
/// The front end says by which way a function comes to what is not modelled.
static WAY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(it is called by `[^`]*`, and |it is not called, because of )+"));
static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"`([^`]*)`"));

#[derive(Deserialize)]
pub struct Report {
    pub functions: Vec<Function>,
    pub findings: Vec<Finding>,
}

/// Two are equal if they are of one kind and in one function, wherever in it they lie.
#[derive(Deserialize, PartialEq)]
pub struct Finding {
    pub certainty: String,
    code: String,
    function: Option<String>,
}

#[derive(Deserialize)]
pub struct Function {
    name: String,
    language: String,
    pub verdict: String,
    root_cause: Option<RootCause>,
    #[serde(default)]
    blocked_by: Vec<String>,
}

#[derive(Deserialize)]
struct RootCause {
    kind: String,
    message: String,
}

impl Report {
    /// The cause that keeps a function from being settled, with no names or places in it.
    pub fn obstacle(&self, function: &Function) -> Option<String> {
        match (&*function.verdict, &function.root_cause) {
            ("faulty" | "proved", _) => None,
            _ if self.only_waits(function) => None,
            (_, Some(cause)) => Some(cause.group()),
            (_, None) => Some("the report gives no root cause".into()),
        }
    }

    /// Whether all that blocks the function is faulty, or is in the other language.
    fn only_waits(&self, function: &Function) -> bool {
        let is_open = |it: &&Function| it.verdict == "unproved" && it.language == function.language;
        !function.blocked_by.is_empty()
            && self
                .functions
                .iter()
                .filter(is_open)
                .all(|it| !function.blocked_by.contains(&it.name))
    }
}

impl RootCause {
    fn group(&self) -> String {
        format!("{}: {}", self.kind, generalised(&self.message))
    }
}

/// The code of a fault stays, since it tells causes apart.
fn generalised(message: &str) -> String {
    let message = PLACE.replace_all(message, "");
    let message = WAY.replace(&message, "");
    let is_code = |word: &str| shapecheck_ir::Code::ALL.iter().any(|code| code.name() == word);
    let name = |it: &regex::Captures| if is_code(&it[1]) { it[0].to_owned() } else { "_".into() };
    NAME.replace_all(&message, name).into_owned()
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}
