//! Makes a complete Rust program of a run: its story, the types and impls that this needs, and the code
//! that supports both.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use shapecheck_interp::script::Need;
use shapecheck_ir::Code;

use super::story;
use super::transcript::{Fault, Transcript};

pub struct Reproducer<'p> {
    pub transcript: Transcript<'p>,
    code: Code,
    story: String,
    items: Vec<String>,
}

impl<'p> Reproducer<'p> {
    pub fn new(mut transcript: Transcript<'p>, code: Code) -> Reproducer<'p> {
        let (scribe, mut items) = (&mut transcript.scribe, BTreeMap::new());
        let missing = |need: &Need, items: &BTreeMap<usize, String>| match need {
            Need::Item(key) if !items.contains_key(key) => Some(*key),
            _ => None,
        };
        while let Some(key) = scribe.needs.iter().find_map(|need| missing(need, &items)) {
            let form = &scribe.script.items[key];
            items.insert(key, scribe.spell(None, form, &[]).0);
        }
        let borrowing = scribe.needs.iter().filter_map(|need| match need {
            Need::Base(name, base) if base == "Borrowing" => Some(name),
            _ => None,
        });
        for name in borrowing {
            let (plain, general) = (format!(" for {name} "), format!(" for {name}<'_> "));
            items.values_mut().for_each(|item| {
                *item =
                    item.replace(&plain, &general).replace(&format!("<{name}> for"), "<Self> for")
            });
        }
        let (called, others): (Vec<_>, Vec<_>) = items
            .into_values()
            .filter(|item| !item.is_empty())
            .partition(|item| transcript.replies.is_called(item));
        let complete =
            |text: &str| unify(&transcript.replies.fill_in(text), &transcript).replace(" );", ");");
        // Stand-ins that are one type have each impl twice. One that is never called can go.
        let mut items = Vec::from_iter(called.iter().map(|item| complete(item)));
        for item in others.iter().map(|item| complete(item)) {
            if items.iter().all(|it| it.lines().next() != item.lines().next()) {
                items.push(item);
            }
        }
        let story = complete(&story::body(&transcript));
        Reproducer { transcript, code, story, items }
    }

    fn needs(&self) -> impl Iterator<Item = &Need> {
        self.transcript.scribe.needs.iter()
    }

    /// What keeps it from being a program that could make the run.
    pub fn obstacle(&self) -> Option<String> {
        let impossible = self.needs().find_map(|need| match need {
            Need::Impossible(what) => Some(format!("it needs {what}")),
            _ => None,
        });
        let is_mixed = self.transcript.wraps && self.transcript.overflows;
        impossible
            .or_else(|| is_mixed.then(|| "it needs overflow both to wrap and to panic".into()))
    }

    /// The crate and the file that it must be a module of, if it uses what is not exported.
    pub fn host(&self) -> Option<(&str, &str)> {
        self.needs().find_map(|need| match need {
            Need::Privacy(krate, file) => Some((&**krate, &**file)),
            _ => None,
        })
    }

    /// The libraries that it names.
    pub fn crates(&self) -> Vec<&str> {
        let names = self.needs().filter_map(|need| match need {
            Need::Crate(name) => Some(&**name),
            _ => None,
        });
        names.filter(|name| self.host().is_none_or(|host| host.0 != *name)).collect()
    }

    pub fn is_debug(&self) -> bool {
        self.needs().any(|need| *need == Need::DebugBuild)
    }

    pub fn lacks_memory(&self) -> bool {
        self.transcript.statements.iter().any(|it| it.faults.contains(&Fault::NoMemory))
    }

    /// `entry` declares a function, with whatever makes the compiler keep it.
    pub fn text(&self, entry: &str) -> String {
        let mut text = String::from("#![allow(warnings)]\n#![allow(unsafe_code)]\n\n");
        if let Some((krate, _)) = self.host() {
            _ = writeln!(
                text,
                "extern crate std;\nuse self::std::prelude::v1::*;\nuse self::std::vec;"
            );
            _ = writeln!(text, "use crate as {krate};");
        }
        self.crates().iter().for_each(|name| _ = writeln!(text, "extern crate {name};"));
        _ = write!(
            text,
            "use self::support::*;\n\n{entry} {{\n    explore(|| {{\n{}    }});\n}}\n\n",
            self.story
        );
        // A macro can only be used below its definition.
        let is_macro =
            |item: &&String| item.starts_with("stand_in!") || item.starts_with("lawful!");
        let (macros, impls): (Vec<_>, Vec<_>) = self.items.iter().partition(is_macro);
        impls.iter().for_each(|item| _ = writeln!(text, "{item}\n"));
        _ = write!(text, "#[macro_use]\nmod support {{\n{}}}\n\n", self.support());
        macros.iter().for_each(|item| _ = writeln!(text, "{item}"));
        text += &self.transcript.library.wrappers();
        text.trim_end().to_owned() + "\n"
    }

    fn support(&self) -> String {
        let mut text = String::from(match self.host() {
            Some(_) => {
                "    use super::std;\n    use self::std::prelude::v1::*;\n    use self::std::{eprintln, format};\n"
            }
            None => "    use std;\n",
        });
        let mut keys = self.transcript.keys.clone();
        keys.extend((0..=u8::MAX).find(|key| !keys.contains(key)));
        let checks_layouts = self.code == Code::MismatchedFree;
        _ = write!(
            text,
            "\n    const ISOLATED: bool = {};\n    const CHECKS_LAYOUTS: bool = {checks_layouts};\n    pub const KEYS: &[u8] = &{:?};\n",
            self.lacks_memory(),
            Vec::from_iter(keys)
        );
        _ = writeln!(
            text,
            "    const LENDS_IN_PLACE: bool = {};",
            self.code == Code::UseAfterScope
        );
        let is_misaligned = self.code == Code::Misaligned;
        _ = writeln!(text, "    const ALIGNS_LEAST: bool = {is_misaligned};");
        let in_c = self.transcript.c_allocation_fails;
        let parts = [
            (true, include_str!("support/faults.rs")),
            (true, include_str!("support/readers.rs")),
            (
                !self.items.is_empty() || self.story.contains("own.key()"),
                include_str!("support/stand_ins.rs"),
            ),
            (self.code == Code::Aliasing, include_str!("support/aliasing.rs")),
            (self.code == Code::DataRace, include_str!("support/threads.rs")),
            (
                self.items.iter().any(|it| it.starts_with("unsafe impl")),
                include_str!("support/heap.rs"),
            ),
            (self.transcript.library.wrapped().next().is_some(), include_str!("support/libc.rs")),
            (in_c, include_str!("support/c_allocator.rs")),
            (
                !in_c && (self.lacks_memory() || checks_layouts || is_misaligned),
                include_str!("support/allocator.rs"),
            ),
        ];
        parts.iter().filter(|part| part.0).for_each(|part| _ = write!(text, "\n{}", part.1));
        text
    }
}

/// Gives one name to the stand-ins that the run takes for one type.
fn unify(text: &str, transcript: &Transcript) -> String {
    let pairs = || transcript.identified.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
    let is_boundary = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let rename = |piece: &str| {
        let word = piece.trim_end_matches(is_boundary);
        let mut class = BTreeSet::from([word]);
        while let Some((_, more)) = pairs().find(|(a, b)| class.contains(a) && !class.contains(b)) {
            class.insert(more);
        }
        format!("{}{}", class.first().unwrap_or(&word), &piece[word.len()..])
    };
    text.split_inclusive(is_boundary).map(rename).collect()
}
