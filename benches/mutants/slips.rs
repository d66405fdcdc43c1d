//! The slips that make a mutant of a correct program. Each changes one or two lines of its text, so
//! some mutants do not compile.

pub struct Mutant {
    pub slip: &'static str,
    pub line: usize,
    pub source: String,
}

/// Every mutant of `source` outside its tests.
pub fn mutants(source: &str) -> Vec<Mutant> {
    let lines: Vec<&str> = source.lines().collect();
    let end = lines.iter().position(|line| line.contains("#[cfg(test)]")).unwrap_or(lines.len());
    let links = links(&lines[..end]);
    let mut mutants = Vec::new();
    for (at, line) in lines[..end].iter().enumerate() {
        let mut add = |slip, first: usize, new: String| {
            let source = [&lines[..first], &[&*new], &lines[at + 1..]].concat().join("\n");
            mutants.push(Mutant { slip, line: at + 1, source });
        };
        let code = line.trim();
        if is_store(code) {
            add("delete a store", at, ";".into());
        }
        if is_free(code) {
            add("free twice", at, format!("{line}\n{line}"));
            add("delete a free", at, ";".into());
        }
        if is_store(code) && at > 0 && is_statement(lines[at - 1].trim()) {
            add("store early", at - 1, format!("{line}\n{}", lines[at - 1]));
        }
        swapped_fields(line, &links).for_each(|new| add("swap two fields", at, new));
        without_null_test(line).into_iter().for_each(|new| add("drop a null test", at, new));
        if is_free(code) && at > 0 && is_statement(lines[at - 1].trim()) {
            add("free early", at - 1, format!("{line}\n{}", lines[at - 1]));
        }
    }
    mutants
}

/// Each slip of arithmetic replaces one piece of text.
const MISCOUNTS: &[(&str, &str, &str)] = &[
    ("allow one more", " < ", " <= "),
    ("allow one more", " > ", " >= "),
    ("allow one less", " <= ", " < "),
    ("allow one less", " >= ", " > "),
    ("negate a test", " == ", " != "),
    ("negate a test", " != ", " == "),
    ("add for subtracting", " - ", " + "),
    ("subtract for adding", " + ", " - "),
    ("count one too many", " + ", " + 1 + "),
    ("count one too many", " += ", " += 1 + "),
    ("count one too many", " -= ", " -= 1 + "),
    ("step too far", ".add(", ".add(1 + "),
    ("step too far", ".offset(", ".offset(1 + "),
    ("step too far", "_unchecked(", "_unchecked(1 + "),
    ("set too long a length", "set_len(", "set_len(1 + "),
];

/// The calls that keep a buffer in step with its length.
const UPKEEP: &[&str] =
    &["set_len(", "reserve(", "ptr::copy", "ptr::write(", "forget(", "assert!("];

/// Every mutant of `source`, up to its module of tests, that miscounts or leaves out a step.
pub fn buffer_mutants(source: &str) -> Vec<Mutant> {
    let lines: Vec<&str> = source.lines().collect();
    let starts_tests = |pair: &[&str]| pair[0] == "#[cfg(test)]" && pair[1].ends_with('{');
    let end = lines.windows(2).position(starts_tests).unwrap_or(lines.len());
    let mut mutants = Vec::new();
    for (at, line) in lines[..end].iter().enumerate() {
        let code = line.trim();
        let is_bound = code.starts_with("impl") || code.contains("fn ") || code.contains('\'');
        if code.starts_with("//") || code.starts_with("debug_assert") || is_bound {
            continue;
        }
        let mut add = |slip, new: &str| {
            let source = [&lines[..at], &[new], &lines[at + 1..]].concat().join("\n");
            mutants.push(Mutant { slip, line: at + 1, source });
        };
        for &(slip, old, new) in MISCOUNTS.iter().filter(|it| code.contains(it.1)) {
            add(slip, &line.replacen(old, new, 1));
        }
        let is_upkeep = UPKEEP.iter().chain(&[" += ", " -= "]).any(|it| code.contains(it));
        if is_store(code) || is_statement(code) && is_upkeep {
            add("leave out a step", ";");
        }
    }
    mutants
}

fn is_statement(code: &str) -> bool {
    code.ends_with(';') && !code.contains(['{', '}'])
}

fn is_store(code: &str) -> bool {
    let is_place = |place: &str| place.contains(['.', '>', '[']) || place.starts_with('*');
    let place = code.split_once(" = ").map(|assignment| assignment.0);
    is_statement(code) && place.is_some_and(|place| is_place(place) && !place.contains(' '))
}

fn is_free(code: &str) -> bool {
    is_statement(code) && (code.starts_with("free(") || code.contains("drop(Box::from_raw("))
}

fn is_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Each field that the line selects, with its position.
fn fields(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let selectors = line.match_indices("->").chain(line.match_indices('.'));
    selectors.filter_map(|(at, selector)| {
        let start = at + selector.len();
        let name = line[start..].split(|character| !is_name(character)).next()?;
        (!name.is_empty() && !line[start + name.len()..].starts_with('(')).then_some((start, name))
    })
}

/// The fields that are declared as pointers.
fn links<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let is_pointer = |name: &str| {
        let forms = ["*{};", "*{},", "{}: *", "{}: Option<", "{}: NonNull<", "{}: Link"];
        forms.iter().any(|form| lines.iter().any(|line| line.contains(&form.replace("{}", name))))
    };
    let mut names: Vec<&str> =
        lines.iter().flat_map(|line| fields(line)).map(|field| field.1).collect();
    names.sort_unstable();
    names.dedup();
    names.retain(|name| is_pointer(name));
    names
}

/// The line with one link replaced by the next one in order of name.
fn swapped_fields(line: &str, links: &[&str]) -> impl Iterator<Item = String> {
    fields(line).filter_map(move |(start, name)| {
        let other = links[(links.iter().position(|link| *link == name)? + 1) % links.len()];
        (other != name).then(|| format!("{}{other}{}", &line[..start], &line[start + name.len()..]))
    })
}

/// The line with a test of a pointer answered as if that were never null.
fn without_null_test(line: &str) -> Option<String> {
    if let Some((before, after)) = line.split_once(".is_null()") {
        return Some(format!("{before}.is_null().min(false){after}"));
    }
    let (before, rest) = line.split_once("if (")?;
    let (test, after) = rest.split_once(')')?;
    let (pointer, when_present) = match (test.strip_prefix('!'), test.split_once(' ')) {
        (Some(pointer), None) | (None, Some((pointer, "== NULL"))) => (pointer, 0),
        (None, Some((pointer, "!= NULL"))) => (pointer, 1),
        (None, None) => (test, 1),
        _ => return None,
    };
    (!pointer.contains('(')).then(|| format!("{before}if ({when_present}){after}"))
}
