//! What a run was asked to check, as each entry of a baseline records it.

use serde::{Deserialize, Serialize};

use crate::cli::{CArgs, CargoArgs, Input, Request};

/// Each selects all targets of a kind. Without its `s`, it takes the name of one.
const KINDS: [&str; 5] = ["--lib", "--bins", "--examples", "--tests", "--benches"];

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    /// Cargo's flags for packages and targets, or a digest of the names of the C files. An entry
    /// may lack this, and then nothing is known of the run that recorded it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    selection: Option<String>,
    /// The flags that change what happens inside a function, such as `--release` or `-DNDEBUG`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    conditions: Vec<String>,
}

impl Scope {
    pub fn of(request: &Request) -> Scope {
        let (selection, mut conditions) = match &request.input {
            Input::Cargo(arguments) => of_cargo(arguments),
            Input::C(arguments) => of_c(arguments),
        };
        if request.options.assume_malloc_succeeds {
            conditions.push("--assume-malloc-succeeds".into());
        }
        conditions.sort();
        Scope { selection: Some(selection), conditions }
    }

    pub fn is_known(&self) -> bool {
        self.selection.is_some()
    }

    pub fn has_conditions_of(&self, recorded: &Scope) -> bool {
        self.conditions == recorded.conditions
    }

    /// Whether this run is sure to check all that the recorded one did.
    pub fn includes(&self, recorded: &Scope) -> bool {
        let (Some(ours), Some(theirs)) = (&self.selection, &recorded.selection) else {
            return false;
        };
        let has = |flags: &str, flag: &str| flags.split(' ').any(|it| it == flag);
        let is_selected = |flag: &str| match flag.split_once('=') {
            _ if has(ours, flag) => true,
            Some(("--exclude", _)) => true,
            Some(("--package", _)) => has(ours, "--workspace") && !ours.contains("--exclude"),
            Some((kind, _)) => KINDS.iter().any(|all| all.starts_with(kind) && has(ours, all)),
            None => false,
        };
        let mut excluded = ours.split(' ').filter(|flag| flag.starts_with("--exclude="));
        self.has_conditions_of(recorded)
            && theirs.split(' ').all(is_selected)
            && excluded.all(|flag| has(theirs, flag))
    }
}

fn of_cargo(arguments: &CargoArgs) -> (String, Vec<String>) {
    let (mut packages, mut targets, mut conditions) = (Vec::new(), Vec::new(), Vec::new());
    for flag in arguments.check_flags() {
        match flag.split('=').next().unwrap_or_default() {
            "--workspace" | "--package" | "--exclude" => packages.push(flag),
            "--all-targets" => targets.extend(KINDS.map(String::from)),
            "--bin" | "--example" | "--test" | "--bench" => targets.push(flag),
            kind if KINDS.contains(&kind) => targets.push(flag),
            "--release" | "--profile" => conditions.push(flag),
            _ => { /* Each target and set of features has a section of its own. */ }
        }
    }
    if targets.is_empty() {
        targets = vec!["--lib".into(), "--bins".into()];
    }
    let flags = std::env::var("RUSTFLAGS").unwrap_or_default().replace("--cfg=", "--cfg ");
    let flags: Vec<_> = flags.split_whitespace().collect();
    let cfgs = flags.windows(2).filter(|pair| pair[0] == "--cfg");
    conditions.extend(cfgs.map(|pair| pair.join("=")));
    ([packages, targets].concat().join(" "), conditions)
}

fn of_c(arguments: &CArgs) -> (String, Vec<String>) {
    let files = arguments.files.iter().chain(&arguments.compile_commands);
    let names = files.map(|it| it.to_string_lossy().replace('\\', "/")).collect();
    let (mut macros, mut flags) = (Vec::new(), arguments.flags.iter());
    while let Some(flag) = flags.next() {
        match &**flag {
            "-D" | "-U" => macros.extend(flags.next().map(|name| format!("{flag}{name}"))),
            _ if flag.starts_with("-D") || flag.starts_with("-U") => macros.push(flag.clone()),
            _ => {}
        }
    }
    let macros = (!macros.is_empty()).then(|| format!("macros {}", digest(macros)));
    let rules = arguments.sv_comp.then(|| "--sv-comp".into());
    (digest(names), macros.into_iter().chain(rules).collect())
}

/// Every entry would repeat a long list, and the value of a macro may not be fit to commit.
fn digest(mut words: Vec<String>) -> String {
    words.sort();
    blake3::hash(words.join("\n").as_bytes()).to_hex()[..8].to_owned()
}

#[cfg(test)]
mod tests {
    use super::Scope;

    #[test]
    fn a_run_includes_those_that_select_less() {
        let scope = |flags: &str| Scope { selection: Some(flags.into()), conditions: Vec::new() };
        for (wide, narrow) in [
            ("--lib --bins", "--lib"),
            ("--lib --benches", "--bench=a"),
            ("--workspace --lib", "--package=a --lib"),
            ("--workspace --lib", "--workspace --exclude=a --lib"),
        ] {
            let (wide, narrow) = (scope(wide), scope(narrow));
            assert!(wide.includes(&narrow) && narrow.includes(&narrow) && !narrow.includes(&wide));
        }
    }
}
