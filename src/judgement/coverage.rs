//! Tells code that was deleted from code that this run did not check. The results lack both, but
//! only the first may lose its entries in a baseline.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::scope::Scope;
use crate::output::Sources;
use crate::results::{Place, Results};
use crate::settings::Settings;
use crate::tokens::{self, Token};

/// A function, as a baseline names it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Site {
    pub file: String,
    pub function: Option<String>,
}

impl Site {
    /// The same on every system.
    pub fn of(results: &Results, place: &Place) -> Site {
        let file = results.relative(&place.file).replace(std::path::MAIN_SEPARATOR, "/");
        Site { file, function: place.function.clone() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Compiled,
    /// It is still there, and this run left it out.
    Skipped,
    /// It is deleted, or is no longer part of the build that recorded it.
    Gone,
}

pub struct Coverage<'a> {
    pub scope: Scope,
    pub sources: &'a Sources<'a>,
    settings: &'a Settings,
    /// The functions that were compiled, listed or not, by their files.
    compiled: BTreeMap<&'a Path, Vec<&'a Place>>,
}

impl<'a> Coverage<'a> {
    pub fn new(scope: Scope, sources: &'a Sources<'a>, settings: &'a Settings) -> Coverage<'a> {
        let results = sources.results;
        let mut compiled: BTreeMap<_, _> =
            results.files.iter().map(|file| (&**file, Vec::new())).collect();
        let listed = results.functions.iter().map(|it| &it.place);
        for place in listed.chain(results.unlisted.iter().map(|it| &it.place)) {
            compiled.entry(&place.file).or_default().push(place);
        }
        Coverage { scope, sources, settings, compiled }
    }

    /// What has become of a function that a run of the `recorded` scope saw.
    pub fn presence(&self, site: &Site, recorded: &Scope) -> Presence {
        let file = self.path(site);
        let compiled = self.compiled.get(&*file);
        if !file.exists() {
            Presence::Gone
        } else if self.is_excluded(site) {
            Presence::Skipped
        } else if compiled.is_some_and(|all| {
            site.function.is_none() || all.iter().any(|it| it.function == site.function)
        }) {
            Presence::Compiled
        } else if self.scope.includes(recorded) {
            Presence::Gone
        } else if compiled.map_or_else(
            || !self.sources.results.safe_files.contains(&file),
            |compiled| self.has_other_definition(&file, site, compiled),
        ) {
            Presence::Skipped
        } else {
            Presence::Gone
        }
    }

    /// A file that cannot be read is listed under its own name, in place of its functions.
    pub fn is_unread(&self, site: &Site) -> bool {
        let file = self.path(site);
        let name = file.file_name().and_then(|name| name.to_str());
        self.compiled.get(&*file).into_iter().flatten().any(|it| it.function.as_deref() == name)
    }

    pub fn is_excluded(&self, site: &Site) -> bool {
        self.settings.excludes(&self.path(site))
    }

    fn path(&self, site: &Site) -> PathBuf {
        self.sources.results.root.join(&site.file)
    }

    /// Whether the file defines a function of that name where none was compiled, as it does under a
    /// `#[cfg(test)]` or an `#ifdef` that is off.
    fn has_other_definition(&self, file: &Path, site: &Site, compiled: &[&Place]) -> bool {
        let name = site.function.as_deref().and_then(|path| path.rsplit("::").next());
        let (source, is_rust) = (self.sources.text(file), tokens::is_rust(file));
        let tokens = tokens::split(&source.text, is_rust);
        let is_compiled = |token: &Token| {
            let line = source.position(token.start).line;
            compiled.iter().any(|place| (place.start.line..=place.end.line).contains(&line))
        };
        let mut depth = 0;
        (0..tokens.len()).any(|at| {
            depth += i32::from(tokens[at].text == "{") - i32::from(tokens[at].text == "}");
            Some(tokens[at].text) == name
                && if is_rust { at > 0 && tokens[at - 1].text == "fn" } else { depth <= 0 }
                && tokens::extent(&tokens[at..]).is_some_and(|it| source.text[it].ends_with('}'))
                && !is_compiled(&tokens[at])
        })
    }
}
