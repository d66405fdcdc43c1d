//! Side runs of rustc that print a crate, and the cache of what they print.
//!
//! A crate's dumps are one sealed file, which is used again only while all its inputs are the same.

pub mod attributes;
mod command;
mod compiler;
mod def_path;
mod expansion;
mod inputs;
pub mod items;
mod nesting;
mod running;
pub mod sealed;

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, BufRead as _, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

pub use command::{CrateCommand, Invocation};
pub use compiler::{Answer, Compiler, Source};
pub use def_path::DefPath;
pub use expansion::Expansion;
pub use inputs::{Inputs, digest, file_digest};
use running::Running;

/// Changes whenever the layout of a cache file does. It is the key under which one is sealed.
pub const FORMAT: &str = concat!("shapecheck ", env!("CARGO_PKG_VERSION"), " dump 6");
const MIR_SUFFIX: &str = ".runtime-post-cleanup.after.mir";
/// Starts each section of a cache file. rustc escapes it wherever it prints one.
const SEPARATOR: char = '\u{1e}';

/// Named sections of text.
pub struct Dump {
    text: Cow<'static, str>,
}

#[derive(Default)]
pub struct Sections<'a> {
    /// The files that the crate is made of, as rustc spells them.
    pub files: Vec<&'a str>,
    /// See [`items`].
    pub items: &'a str,
    /// See [`attributes`].
    pub attributes: &'a str,
    /// The constants that are too simple to get a body, one to a line.
    pub constants: &'a str,
    /// Each body, by its path with `-` between the segments.
    pub bodies: Vec<(&'a str, &'a str)>,
}

impl Dump {
    pub fn from_text(text: impl Into<Cow<'static, str>>) -> Dump {
        Dump { text: text.into() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    fn named(&self) -> impl Iterator<Item = (&str, &str)> {
        self.text.split(SEPARATOR).filter_map(|section| section.split_once('\n'))
    }

    fn section(&self, name: &str) -> &str {
        self.named().find(|(each, _)| *each == name).map_or("", |(_, text)| text)
    }

    fn inputs(&self) -> Option<Inputs> {
        serde_json::from_str(self.section("inputs")).ok()
    }

    pub fn sections(&self) -> Sections<'_> {
        let mut sections = Sections::default();
        for (name, text) in self.named() {
            match name {
                "files" => sections.files = text.lines().collect(),
                "items" => sections.items = text,
                "attributes" => sections.attributes = text,
                "constants" => sections.constants = text,
                _ => sections.bodies.extend(name.strip_prefix("body ").map(|name| (name, text))),
            }
        }
        sections
    }
}

pub struct Dumper {
    scratch: PathBuf,
    /// What `rustc -vV` prints.
    version: String,
    /// Of all the dumps that it has given.
    inputs: Mutex<Inputs>,
}

impl Dumper {
    pub fn new(scratch: &Path, command: &CrateCommand) -> Result<Dumper, String> {
        let unusable = |error| format!("cannot use the folder `{}`: {error}", scratch.display());
        std::fs::create_dir_all(scratch).map_err(unusable)?;
        let scratch = std::path::absolute(scratch).map_err(unusable)?;
        let output = command.compiler().arg("-vV").output().map_err(cannot_run)?;
        let version = String::from_utf8_lossy(&output.stdout).into_owned();
        Ok(Dumper { scratch, version, inputs: Mutex::default() })
    }

    /// What the dumps so far were made from, besides their commands and the crates that those name.
    pub fn inputs(&self) -> Inputs {
        self.inputs.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The triple that a command compiles for.
    pub fn target_of<'a>(&'a self, command: &'a CrateCommand) -> Option<&'a str> {
        let host = self.version.lines().find_map(|line| line.strip_prefix("host: "));
        command.value("--target").or(host)
    }

    /// Where [`Dumper::unpack`] puts these files.
    pub fn folder_for(&self, files: &[(&str, &str)]) -> PathBuf {
        let key = digest(files.iter().flat_map(|(name, text)| [name, text]));
        self.scratch.join(format!("models-{key}"))
    }

    /// Writes out a crate that is embedded in the binary.
    pub fn unpack(&self, files: &[(&str, &str)]) -> Result<(), String> {
        let folder = self.folder_for(files);
        for (name, text) in files {
            let path = folder.join(name);
            if !std::fs::read(&path).is_ok_and(|present| present == text.as_bytes()) {
                sealed::write_atomically(&path, text.as_bytes())
                    .map_err(|error| cannot_write(&path, error))?;
            }
        }
        Ok(())
    }

    /// From the cache, if it is current there.
    pub fn dump(&self, command: &CrateCommand) -> Result<Dump, String> {
        let dump = self.cached_or_run(command);
        let mut all = self.inputs.lock().unwrap_or_else(PoisonError::into_inner);
        match dump.as_ref().ok().and_then(Dump::inputs) {
            Some(inputs) => all.add(inputs),
            None => all.doubt(),
        }
        dump
    }

    fn cached_or_run(&self, command: &CrateCommand) -> Result<Dump, String> {
        let name = command.crate_name().unwrap_or("crate");
        let identity = digest([&self.version, &command.identity()]);
        let path = self.scratch.join(format!("{name}-{identity}.dump"));
        let state = digest([identity, command.state()]);
        if let Some(cached) = sealed::read(&path, FORMAT).map(Dump::from_text)
            && cached.section("state") == state
            && cached.inputs().is_some_and(|inputs| inputs.are_current())
        {
            return Ok(cached);
        }
        let mut dump = self.run(command)?;
        push_section(dump.text.to_mut(), "state", &state);
        sealed::write(&path, FORMAT, &dump.text).map_err(|error| cannot_write(&path, error))?;
        Ok(dump)
    }

    pub fn run(&self, command: &CrateCommand) -> Result<Dump, String> {
        let start = SystemTime::now();
        let folder =
            tempfile::tempdir().map_err(|error| cannot_write(&tempfile::env::temp_dir(), error))?;
        let folder = folder.path();
        let side_run = || {
            let mut rustc = command.side_run();
            rustc.arg("--out-dir").arg(folder);
            rustc
        };
        let (mut mir, mut tree, mut pretty) = (side_run(), side_run(), side_run());
        // `--emit=mir` would ask for the code of dependencies, which `cargo check` does not make.
        mir.args(["-Zunpretty=mir", "--emit=dep-info", "-Zdump-mir=runtime-post-cleanup"]);
        mir.args(["-Zdump-mir-exclude-pass-number", "-Zmir-include-spans=on"]);
        mir.args(["-Ztrim-diagnostic-paths=no", "-Zspan-free-formats"]);
        // The optimised bodies are not read, and to optimise some takes for ever.
        mir.args(["-Zmir-preserve-ub", "-Zmir-opt-level=0"]);
        mir.arg(format!("-Zdump-mir-dir={}", folder.join("bodies").display()));
        tree.arg("-Zunpretty=hir-tree");
        pretty.arg("-Zunpretty=hir,identified");

        let mir = Running::start(mir, folder.join("mir.log"))?;
        let tree = Running::start(tree, folder.join("tree.log"))?;
        let pretty = Running::start(pretty, folder.join("pretty.log"))?;
        let (mir, items, pretty) = std::thread::scope(|scope| {
            let constants = scope.spawn(|| mir.finish(simple_constants));
            let items = scope
                .spawn(|| tree.finish(|it| items::compact(BufReader::with_capacity(1 << 16, it))));
            let pretty = pretty.finish(|it| io::read_to_string(it));
            let pretty =
                pretty.and_then(|it| nesting::check(&it, command.is_selected).map(|()| it));
            // The quickest run decides whether the others may go on.
            if pretty.is_err() {
                mir.stop();
                tree.stop();
            }
            let lost = |_| Err("the thread that ran rustc stopped".to_owned());
            (constants.join().unwrap_or_else(lost), items.join().unwrap_or_else(lost), pretty)
        });
        let pretty = pretty?;
        let mut text = String::new();
        push_section(&mut text, "constants", &mir?);
        push_section(&mut text, "items", &items?);
        push_section(&mut text, "attributes", &attributes::extract(&pretty));
        let unreadable = |error| format!("cannot read what rustc wrote: {error}");
        let dep_info = command.dep_info_in(folder).unwrap_or_default();
        let dep_info = std::fs::read_to_string(dep_info).map_err(unreadable)?;
        let files: String = inputs::listed_files(&dep_info).map(|file| file + "\n").collect();
        push_section(&mut text, "files", &files);
        let inputs = serde_json::to_string(&Inputs::of_run(command, &dep_info, start));
        push_section(&mut text, "inputs", &inputs.unwrap_or_default());
        collect_bodies(&folder.join("bodies"), &mut text).map_err(unreadable)?;
        Ok(Dump::from_text(text))
    }
}

/// Keeps, of all the crate's optimised MIR, the constants that are printed on one line.
fn simple_constants(mir: &mut std::process::ChildStdout) -> io::Result<String> {
    let mut constants = String::new();
    for line in BufReader::new(mir).lines() {
        let line = line?;
        if line.starts_with("const ") && line.ends_with(';') {
            _ = writeln!(constants, "{line}");
        }
    }
    Ok(constants)
}

fn collect_bodies(bodies: &Path, text: &mut String) -> io::Result<()> {
    for path in if bodies.exists() { sorted_entries(bodies)? } else { Vec::new() } {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some((_, name)) = file.strip_suffix(MIR_SUFFIX).and_then(|stem| stem.split_once('.'))
        {
            push_section(
                text,
                &format!("body {name}"),
                &compact_body(&std::fs::read_to_string(&path)?),
            );
        }
    }
    Ok(())
}

/// Leaves out the comments that nothing reads, which are about half of a dump.
fn compact_body(dump: &str) -> String {
    let is_noise = |line: &str| {
        let line = line.trim_ascii_start();
        line.is_empty()
            || ["// mir::", "// + span: ", "// + user_ty: ", "| "]
                .iter()
                .any(|start| line.starts_with(start))
    };
    dump.split_inclusive('\n').filter(|line| !is_noise(line)).collect()
}

fn push_section(text: &mut String, name: &str, contents: &str) {
    _ = writeln!(text, "{SEPARATOR}{name}");
    text.extend(contents.split(SEPARATOR));
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn cannot_run(error: io::Error) -> String {
    format!("cannot run rustc: {error}")
}

fn cannot_write(path: &Path, error: io::Error) -> String {
    format!("cannot write to `{}`: {error}", path.display())
}
