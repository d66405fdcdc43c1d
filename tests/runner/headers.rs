//! The `//@` lines of a program, which say what it needs.

use crate::outcome::Outcome;

const NAMES: &str = "`args: FLAGS`, `again: FLAGS`, `binary`, `contracts`, `manifest: LINE`, \
    `vendored-headers`, `every-marker` and `known-miss: OUTCOME: CAUSE`";

#[derive(Default)]
pub struct Headers {
    /// The arguments of each run. There is always a first.
    pub runs: Vec<Vec<String>>,
    pub is_binary: bool,
    /// Lines for the `Cargo.toml` of a lone Rust file.
    pub manifest: Vec<String>,
    pub needs_vendored_headers: bool,
    pub needs_every_marker: bool,
    pub known_misses: Vec<Outcome>,
}

impl Headers {
    pub fn parse<'a>(lines: impl Iterator<Item = &'a str>) -> Result<Headers, String> {
        let mut headers = Headers { runs: vec![Vec::new()], ..Headers::default() };
        for line in lines.filter_map(|line| line.trim_start().strip_prefix("//@")) {
            headers.add(line).map_err(|problem| format!("`//@{line}` is wrong: {problem}."))?;
        }
        Ok(headers)
    }

    fn add(&mut self, line: &str) -> Result<(), String> {
        let words = |text| shlex::split(text).ok_or("a quotation has no end");
        match split(line) {
            ("args", Some(text)) => self.runs[0].extend(words(text)?),
            ("again", Some(text)) => self.runs.push(words(text)?),
            ("binary", None) => self.is_binary = true,
            ("contracts", None) => {
                let path = concat!(env!("CARGO_MANIFEST_DIR"), "/contracts");
                self.manifest.push(format!("dependencies.shapecheck.path = {path:?}"));
            }
            ("manifest", Some(text)) => self.manifest.push(text.to_owned()),
            ("vendored-headers", None) => self.needs_vendored_headers = true,
            ("every-marker", None) => self.needs_every_marker = true,
            ("known-miss", Some(text)) => {
                let (outcome, Some(_cause)) = split(text) else {
                    return Err("a known miss needs an outcome, a colon and a cause".into());
                };
                self.known_misses.push(Outcome::parse_miss(outcome)?);
            }
            _ => return Err(format!("the headers are {NAMES}")),
        }
        Ok(())
    }
}

/// What comes before the first colon, and anything that comes after it.
fn split(text: &str) -> (&str, Option<&str>) {
    let (name, value) = text.split_once(':').unwrap_or((text, ""));
    (name.trim(), Some(value.trim()).filter(|value| !value.is_empty()))
}
