//! Reads the tables of cases, and writes the program that each stands for.

use std::fmt::Write;
use std::path::Path;

const SHARED: [&str; 3] = [
    include_str!("program/script.rs"),
    include_str!("program/arguments.rs"),
    include_str!("program/show.rs"),
];

/// The variables that a case may name, each with the number of its values.
const INPUTS: [(&str, u8); 5] = [("a", 4), ("b", 4), ("c", 4), ("i", 8), ("j", 8)];

pub struct Table {
    pub name: String,
    items: String,
    pub libraries: Vec<String>,
    pub cases: Vec<Case>,
}

pub struct Case {
    pub line: usize,
    pub setup: String,
    pub calls: String,
    pub leeway: Leeway,
    pub may_approximate: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leeway {
    None,
    /// std promises no order, so the events may come in any, and none of them panics or lies.
    Unordered,
    /// Only drops may come at other times.
    DropsMove,
    /// Only the results agree, and only in the runs where no argument panics or lies.
    Differs,
}

impl Leeway {
    /// Whether it excuses a shortcoming of the model, so that it must go once that is mended.
    pub fn is_a_gap(self) -> bool {
        matches!(self, Leeway::DropsMove | Leeway::Differs)
    }
}

impl Table {
    pub fn read_all(folder: &Path) -> Vec<Table> {
        let mut paths = Vec::from_iter(folder.read_dir().unwrap().map(|it| it.unwrap().path()));
        paths.sort();
        paths.iter().map(|path| Table::read(path)).collect()
    }

    fn read(path: &Path) -> Table {
        let name = path.file_stem().unwrap().to_str().unwrap().into();
        let mut table =
            Table { name, items: String::new(), libraries: Vec::new(), cases: Vec::new() };
        let mut setup = String::new();
        for (line, text) in (1..).zip(std::fs::read_to_string(path).unwrap().lines()) {
            if text.is_empty() {
                setup.clear();
            } else if let Some(item) = text.strip_prefix("+ ") {
                writeln!(table.items, "{item}").unwrap();
            } else if let Some(library) = text.strip_prefix("extern ") {
                table.libraries.push(library.into());
            } else if text.starts_with("let ") || text.starts_with("type ") {
                setup += text;
            } else if !text.starts_with("//") {
                table.add(line, &setup, text);
            }
        }
        table
    }

    fn add(&mut self, line: usize, setup: &str, text: &str) {
        let mut parts = text.split("//~").map(str::trim);
        let calls = parts.next().unwrap();
        let (mut leeway, mut may_approximate) = (Leeway::None, false);
        for mark in parts {
            match mark {
                "approximate" => may_approximate = true,
                "unordered" => leeway = Leeway::Unordered,
                _ if mark.starts_with("drops move: ") => leeway = Leeway::DropsMove,
                _ if mark.starts_with("differs: ") => leeway = Leeway::Differs,
                _ => panic!("{}.txt:{line} has the unknown mark `{mark}`", self.name),
            }
        }
        for setup in alternatives(setup) {
            for calls in alternatives(calls) {
                let setup = setup.clone();
                self.cases.push(Case { line, setup, calls, leeway, may_approximate });
            }
        }
    }

    /// A library whose `run_plan` runs one case once.
    pub fn source(&self) -> String {
        let mut source = SHARED.concat() + &self.items;
        let mut arms = String::new();
        for (index, Case { line, setup, calls, .. }) in self.cases.iter().enumerate() {
            let body = format!("{setup} let _watch = Watch::start(); see!({calls});");
            writeln!(source, "fn case_{index}({PARAMETERS}) {{ {body} }} // Line {line}.").unwrap();
            writeln!(arms, "{index} => case_{index},").unwrap();
        }
        source
            + &format!(
                "fn case(index: u16) -> Case {{ match index {{ {arms} _ => loop {{}} }} }}\n"
            )
    }
}

const PARAMETERS: &str = "a: usize, b: usize, c: usize, i: usize, j: usize";

impl Case {
    /// How many values each input takes: one, if the case does not name it.
    pub fn ranges(&self) -> [u8; 5] {
        let words = || {
            let texts = [&self.setup, &self.calls].into_iter();
            texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && !"_\"'".contains(c)))
        };
        INPUTS.map(|(name, count)| if words().any(|word| word == name) { count } else { 1 })
    }
}

/// Every text that comes of choosing one part of each `«first¦second»`.
fn alternatives(text: &str) -> Vec<String> {
    let Some((before, rest)) = text.split_once('«') else { return vec![text.into()] };
    let (choices, after) = rest.split_once('»').expect("a `«` is not closed");
    choices.split('¦').flat_map(|it| alternatives(&format!("{before}{it}{after}"))).collect()
}

#[test]
fn alternatives_multiply() {
    assert_eq!(alternatives("«a¦b».«f¦»()"), ["a.f()", "a.()", "b.f()", "b.()"]);
}
