//! Takes a recorded rustc command apart, and puts it together again for a side run.

use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use crate::Expansion;
use crate::inputs::listed_files;

/// One rustc command that cargo ran.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Invocation {
    /// The user's programs that run `rustc`, outermost first. They may change its arguments.
    pub wrappers: Vec<PathBuf>,
    pub rustc: PathBuf,
    /// Without the program's name.
    pub args: Vec<String>,
    /// Set on top of this process's environment when the command is run again.
    pub env: Vec<(String, String)>,
    pub cwd: PathBuf,
    /// Whether the user asked for this crate to be checked. Build scripts never are.
    pub selected: bool,
    /// What its macros expand to now, if that has been looked at.
    pub expansion: Option<Expansion>,
}

impl Invocation {
    /// Whether it is known, without a dump, that the crate has no unsafe code.
    pub fn is_safe(&self) -> bool {
        self.expansion.as_ref().is_some_and(|expansion| expansion.is_safe)
    }
}

const MODELS_NAME: &str = "shapecheck_models";

/// Options that a side run chooses for itself.
const REPLACED: &[&str] = &[
    "--emit",
    "--out-dir",
    "-o",
    "--error-format",
    "--json",
    "--color",
    "--diagnostic-width",
    "--cap-lints",
    "--remap-path-prefix",
    "--remap-path-scope",
];
const REPLACED_CODEGEN: &[&str] = &["incremental", "debug-assertions", "overflow-checks"];
/// The other options whose value may be the next argument.
const WITH_VALUE: &[&str] =
    &["--crate-name", "--crate-type", "--edition", "--extern", "--target", "--sysroot", "-C", "-Z"];

#[derive(Clone, Debug)]
pub struct CrateCommand {
    wrappers: Vec<PathBuf>,
    rustc: PathBuf,
    env: Vec<(String, String)>,
    pub cwd: PathBuf,
    pub is_selected: bool,
    /// The digest of its [`Expansion`], or empty.
    expansion: String,
    /// Whether side runs have them on.
    debug_assertions: bool,
    /// Each argument, with its value if it is an option that we know.
    options: Vec<(String, Option<String>)>,
}

impl CrateCommand {
    pub fn new(invocation: &Invocation) -> CrateCommand {
        let mut args = invocation.args.iter().flat_map(|arg| expand(arg, &invocation.cwd));
        let mut options = Vec::new();
        while let Some(arg) = args.next() {
            let known = |name: &str| REPLACED.contains(&name) || WITH_VALUE.contains(&name);
            options.push(match (arg.split_once('='), arg.split_at_checked(2)) {
                _ if known(&arg) => (arg, args.next()),
                (Some((name, value)), _) if known(name) => (name.into(), Some(value.into())),
                (_, Some((name @ ("-C" | "-Z"), value))) => (name.into(), Some(value.into())),
                _ => (arg, None),
            });
        }
        let Invocation { wrappers, rustc, env, cwd, selected, expansion, .. } = invocation.clone();
        let expansion = expansion.map(|it| it.digest).unwrap_or_default();
        let (is_selected, debug_assertions) = (selected, false);
        CrateCommand {
            wrappers,
            rustc,
            env,
            cwd,
            is_selected,
            expansion,
            debug_assertions,
            options,
        }
    }

    /// The same crate as a debug build has it, if that may be other code than a release build has.
    pub fn debug_variant(&self) -> Option<CrateCommand> {
        names_debug_assertions(self.sources())
            .then(|| CrateCommand { debug_assertions: true, ..self.clone() })
    }

    pub fn has_debug_assertions(&self) -> bool {
        self.debug_assertions
    }

    /// The same command, without these options.
    pub(crate) fn without(&self, names: &[&str]) -> CrateCommand {
        let mut command = self.clone();
        command.options.retain(|(name, _)| !names.contains(&name.as_str()));
        command
    }

    /// The same command, with `change` applied to each argument.
    pub(crate) fn map_args(&self, change: impl Fn(&str) -> String) -> CrateCommand {
        let options = self.options.iter();
        let options = options.map(|(name, value)| (change(name), value.as_deref().map(&change)));
        CrateCommand { options: options.collect(), ..self.clone() }
    }

    /// The files that the recorded run read.
    pub fn sources(&self) -> Vec<PathBuf> {
        let dep_info = self.dep_info().and_then(|path| std::fs::read_to_string(path).ok());
        listed_files(&dep_info.unwrap_or_default()).map(|file| self.absolute(&file)).collect()
    }

    /// Where the recorded run listed the files that it read.
    pub fn dep_info(&self) -> Option<PathBuf> {
        self.dep_info_in(&self.absolute(self.value("--out-dir")?))
    }

    pub(crate) fn dep_info_in(&self, folder: &Path) -> Option<PathBuf> {
        let suffix = self.codegen_option("extra-filename").unwrap_or("");
        Some(folder.join(format!("{}{suffix}.d", self.crate_name()?)))
    }

    fn values<'a>(&'a self, option: &'a str) -> impl Iterator<Item = &'a str> {
        let options = self.options.iter().filter(move |(name, _)| name == option);
        options.filter_map(|(_, value)| value.as_deref())
    }

    pub fn value<'a>(&'a self, option: &'a str) -> Option<&'a str> {
        self.values(option).last()
    }

    pub fn codegen_option(&self, name: &str) -> Option<&str> {
        self.values("-C").filter_map(|value| value.strip_prefix(name)?.strip_prefix('=')).last()
    }

    pub fn crate_name(&self) -> Option<&str> {
        self.value("--crate-name")
    }

    pub fn is_test(&self) -> bool {
        self.options.iter().any(|(name, _)| name == "--test")
    }

    pub fn has_crate_type(&self, kind: &str) -> bool {
        self.values("--crate-type").flat_map(|kinds| kinds.split(',')).any(|each| each == kind)
    }

    /// The file that other commands name in `--extern`, without its extension.
    pub fn library(&self) -> Option<PathBuf> {
        let suffix = self.codegen_option("extra-filename").unwrap_or("");
        let name = format!("lib{}{suffix}", self.crate_name()?);
        let library = self.absolute(self.value("--out-dir")?).join(name);
        (!self.is_test() && !self.has_crate_type("bin")).then_some(library)
    }

    pub fn externs(&self) -> impl Iterator<Item = PathBuf> {
        self.values("--extern").filter_map(|value| Some(self.absolute(value.split_once('=')?.1)))
    }

    /// Whether this crate knows `library` as `name`.
    pub fn renames(&self, name: &str, library: &CrateCommand) -> bool {
        let mut externs = self.values("--extern").filter_map(|value| value.split_once('='));
        externs.any(|(alias, path)| {
            alias.rsplit(':').next() == Some(name)
                && Some(self.absolute(path).with_extension("")) == library.library()
        })
    }

    /// The path as rustc means it, without `.` and `..`.
    pub fn absolute(&self, path: &str) -> PathBuf {
        let mut clean = PathBuf::new();
        for component in self.cwd.join(path).components() {
            if component != Component::ParentDir || !clean.pop() {
                clean.push(component);
            }
        }
        clean
    }

    pub(crate) fn sets_variable(&self, name: &str) -> bool {
        self.env.iter().any(|(key, _)| key == name)
    }

    /// All that tells its side runs from those of another crate, or of another build of this one.
    pub(crate) fn identity(&self) -> String {
        let CrateCommand { wrappers, rustc, cwd, debug_assertions, .. } = self;
        format!("{:?}", (wrappers, rustc, cwd, debug_assertions, self.kept_args()))
    }

    /// What else they depend on, but for their [`Inputs`](crate::Inputs).
    pub(crate) fn state(&self) -> String {
        // A dependency's metadata has a hash of its own dependencies.
        let externs: Vec<_> = self.externs().map(|path| crate::file_digest(&path)).collect();
        format!("{:?}", (externs, &self.env, &self.expansion))
    }

    /// The arguments that a side run keeps.
    pub fn kept_args(&self) -> Vec<&str> {
        let kept = self.options.iter().filter(|(name, value)| {
            let key = value.as_deref().and_then(|value| value.split('=').next()).unwrap_or("");
            let is_replaced_codegen = name == "-C" && REPLACED_CODEGEN.contains(&key);
            !REPLACED.contains(&name.as_str()) && !is_replaced_codegen
        });
        kept.flat_map(|(name, value)| std::iter::once(name.as_str()).chain(value.as_deref()))
            .collect()
    }

    /// The same compiler, in the same place and environment, with no arguments.
    pub fn compiler(&self) -> Command {
        let mut programs = self.wrappers.iter().chain([&self.rustc]);
        let mut command = Command::new(programs.next().unwrap_or(&self.rustc));
        command.args(programs);
        command.current_dir(&self.cwd).envs(self.env.iter().cloned());
        // The jobserver of the recorded build is gone.
        command.env_remove("CARGO_MAKEFLAGS").env_remove("MAKEFLAGS").env_remove("MFLAGS");
        command
    }

    /// Compiles the crate again, to print something of it.
    pub fn side_run(&self) -> Command {
        let mut rustc = self.compiler();
        rustc.args(self.kept_args());
        // The proof has to hold whatever the profile, so the recorded one does not count.
        rustc.arg(format!("-Cdebug-assertions={}", self.debug_assertions));
        rustc.args(["-Coverflow-checks=on", "--cap-lints=allow"]);
        rustc.env("RUSTC_BOOTSTRAP", "1").env("RUSTC_ICE", "0").stdin(Stdio::null());
        rustc
    }

    /// Compiles the models in `folder`, with this command's compiler and for its target.
    pub fn for_models(&self, folder: &Path) -> CrateCommand {
        self.for_library(folder, MODELS_NAME, "2024")
    }

    /// The same for any library whose root is `lib.rs`.
    pub(crate) fn for_library(&self, folder: &Path, name: &str, edition: &str) -> CrateCommand {
        let option = |name: &str, value: &str| (name.to_owned(), Some(value.to_owned()));
        let mut options = vec![
            ("lib.rs".to_owned(), None),
            option("--crate-name", name),
            option("--crate-type", "lib"),
            option("--edition", edition),
        ];
        for inherited in ["--target", "--sysroot"] {
            let value = self.value(inherited).map(|value| self.as_path_if_present(value));
            options.extend(value.map(|value| option(inherited, &value)));
        }
        // From their own folder, each span of the models prints short.
        let rustc = match self.rustc.components().count() {
            1 => self.rustc.clone(),
            _ => self.cwd.join(&self.rustc),
        };
        CrateCommand {
            options,
            wrappers: Vec::new(),
            rustc,
            cwd: folder.into(),
            // Of the package's variables, only those that choose the toolchain matter.
            env: self.env.iter().filter(|(name, _)| name.starts_with("RUSTUP_")).cloned().collect(),
            is_selected: true,
            expansion: String::new(),
            debug_assertions: false,
        }
    }

    fn as_path_if_present(&self, value: &str) -> String {
        let path = self.absolute(value);
        let is_path = path.exists() && (value.contains(['/', '\\']) || value.ends_with(".json"));
        if is_path { path.to_string_lossy().into_owned() } else { value.to_owned() }
    }
}

pub(crate) fn names_debug_assertions(files: impl IntoIterator<Item = PathBuf>) -> bool {
    let names_them = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).contains("debug_assertions");
    files.into_iter().any(|file| std::fs::read(file).is_ok_and(names_them))
}

/// An `@file` argument stands for the lines of that file.
fn expand(arg: &str, cwd: &Path) -> Vec<String> {
    match arg.strip_prefix('@').and_then(|path| std::fs::read_to_string(cwd.join(path)).ok()) {
        Some(text) => text.lines().map(str::to_owned).collect(),
        None => vec![arg.to_owned()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command(args: &str) -> CrateCommand {
        CrateCommand::new(&Invocation {
            rustc: "rustc".into(),
            args: args.split(' ').map(str::to_owned).collect(),
            cwd: "/project".into(),
            ..Invocation::default()
        })
    }

    #[test]
    fn a_side_run_drops_outputs_and_debug_assertions_in_every_spelling() {
        let command = command(
            "src/lib.rs --emit=metadata --out-dir out -Cincremental=x -C debug-assertions=on \
             -C metadata=1 --cfg a --edition=2021",
        );
        assert_eq!(
            command.kept_args().join(" "),
            "src/lib.rs -C metadata=1 --cfg a --edition 2021"
        );
    }

    #[test]
    fn a_library_is_found_by_the_file_that_its_users_name() {
        let library = command("--crate-name a --out-dir x/../out -C extra-filename=-1");
        let user = command("--crate-name b --extern renamed=/project/out/liba-1.rmeta");
        assert_eq!(library.library(), user.externs().next().map(|path| path.with_extension("")));
    }
}
