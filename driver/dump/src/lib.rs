//! Side runs of rustc that print a crate, and the cache of what they print.
//!
//! A crate's dumps are one file, which is replaced atomically and read whole. So an interrupted
//! run leaves nothing half written, and a concurrent one takes nothing away.

pub mod attributes;
mod command;
mod def_path;
pub mod glance;
pub mod items;
mod nesting;
mod running;

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, BufRead as _, BufReader, Write as _};
use std::path::{Path, PathBuf};

use std::time::SystemTime;

pub use command::{CrateCommand, Invocation};
pub use def_path::DefPath;
use running::Running;

/// Changes whenever the layout of a cache file does.
const FORMAT: &str = concat!("shapecheck ", env!("CARGO_PKG_VERSION"), " dump 4");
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
}

impl Dumper {
    pub fn new(scratch: &Path, command: &CrateCommand) -> Result<Dumper, String> {
        let unusable = |error| format!("cannot use the folder `{}`: {error}", scratch.display());
        std::fs::create_dir_all(scratch).map_err(unusable)?;
        let scratch = std::path::absolute(scratch).map_err(unusable)?;
        let output = command.compiler().arg("-vV").output().map_err(cannot_run)?;
        Ok(Dumper { scratch, version: String::from_utf8_lossy(&output.stdout).into_owned() })
    }

    /// The triple that a command compiles for.
    pub fn target_of<'a>(&'a self, command: &'a CrateCommand) -> Option<&'a str> {
        let host = self.version.lines().find_map(|line| line.strip_prefix("host: "));
        command.value("--target").or(host)
    }

    /// Where [`Dumper::unpack`] puts these files.
    pub fn folder_for(&self, files: &[(&str, &str)]) -> PathBuf {
        let key = hash(files.iter().flat_map(|(name, text)| [name.as_bytes(), text.as_bytes()]));
        self.scratch.join(format!("models-{key}"))
    }

    /// Writes out a crate that is embedded in the binary.
    pub fn unpack(&self, files: &[(&str, &str)]) -> Result<(), String> {
        let folder = self.folder_for(files);
        for (name, text) in files {
            let path = folder.join(name);
            if !std::fs::read(&path).is_ok_and(|present| present == text.as_bytes()) {
                write_atomically(&path, text).map_err(|error| cannot_write(&path, error))?;
            }
        }
        Ok(())
    }

    /// From the cache, if it is fresh there.
    pub fn dump(&self, command: &CrateCommand) -> Result<Dump, String> {
        let args = command.kept_args();
        let place = [self.version.as_bytes(), command.cwd.as_os_str().as_encoded_bytes()];
        let key = hash(args.iter().map(|arg| arg.as_bytes()).chain(place));
        let name = command.crate_name().unwrap_or("crate");
        let path = self.scratch.join(format!("{name}-{key}.dump"));
        if let Ok(text) = std::fs::read_to_string(&path) {
            let cached = Dump::from_text(text);
            if cached.section("fingerprint") == self.fingerprint(command, &cached) {
                return Ok(cached);
            }
        }

        let started = SystemTime::now();
        let mut dump = self.run(command)?;
        let fingerprint = self.fingerprint(command, &dump);
        let changed_meanwhile = dump.section("files").lines().any(|file| {
            modified(&command.absolute(file)).is_some_and(|modified| modified > started)
        });
        if !changed_meanwhile {
            push_section(dump.text.to_mut(), "fingerprint", &fingerprint);
            write_atomically(&path, &dump.text).map_err(|error| cannot_write(&path, error))?;
        }
        Ok(dump)
    }

    /// Covers everything but the arguments that a dump depends on.
    fn fingerprint(&self, command: &CrateCommand, dump: &Dump) -> String {
        let files = dump.section("files").lines();
        let mut parts: Vec<Vec<u8>> = vec![FORMAT.into(), self.version.clone().into()];
        parts.extend(files.map(|file| std::fs::read(command.absolute(file)).unwrap_or_default()));
        for variable in dump.section("variables").lines() {
            parts.push(format!("{:?}", command.variable(variable)).into());
        }
        // Cargo writes a dependency anew whenever it changes.
        parts.extend(command.externs().map(|path| format!("{:?}", modified(&path)).into()));
        hash(parts.iter().map(Vec::as_slice))
    }

    pub fn run(&self, command: &CrateCommand) -> Result<Dump, String> {
        let unwritable = |error| cannot_write(&self.scratch, error);
        let folder = tempfile::tempdir_in(&self.scratch).map_err(unwritable)?;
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
        collect_files(folder, &mut text)
            .map_err(|error| format!("cannot read what rustc wrote: {error}"))?;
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

fn collect_files(folder: &Path, text: &mut String) -> io::Result<()> {
    for path in sorted_entries(folder)? {
        if path.extension().is_some_and(|extension| extension == "d") {
            push_dependencies(text, &std::fs::read_to_string(&path)?);
        }
    }
    let bodies = folder.join("bodies");
    for path in if bodies.exists() { sorted_entries(&bodies)? } else { Vec::new() } {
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

/// Reads a Makefile in which each source file has an empty rule.
fn listed_files(makefile: &str) -> impl Iterator<Item = String> {
    let rules = makefile.lines().filter(|line| !line.starts_with('#'));
    rules.filter_map(|line| Some(line.strip_suffix(':')?.replace("\\ ", " ")))
}

fn push_dependencies(text: &mut String, makefile: &str) {
    let (mut files, mut variables) = (String::new(), String::new());
    listed_files(makefile).for_each(|file| _ = writeln!(files, "{file}"));
    for variable in makefile.lines().filter_map(|line| line.strip_prefix("# env-dep:")) {
        _ = writeln!(variables, "{}", variable.split('=').next().unwrap_or(variable));
    }
    push_section(text, "files", &files);
    push_section(text, "variables", &variables);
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

fn write_atomically(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

fn hash<'a>(parts: impl Iterator<Item = &'a [u8]>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
    }
    hasher.finalize().to_hex()[..32].to_owned()
}

fn modified(path: &Path) -> Option<SystemTime> {
    std::fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}

fn cannot_run(error: io::Error) -> String {
    format!("cannot run rustc: {error}")
}

fn cannot_write(path: &Path, error: io::Error) -> String {
    format!("cannot write to `{}`: {error}", path.display())
}
