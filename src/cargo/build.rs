//! Runs `cargo check` in a directory of our own.

use std::collections::BTreeMap;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Artifact, BuildScript, CompilerMessage, Message};
use rayon::prelude::*;

use super::shim::Language;
use super::workspace::Workspace;
use super::wrapper::Compilation;
use super::{CC_NAME, CXX_NAME, RUSTC_NAME, Toolchain};
use crate::cli::{CargoArgs, Options};
use crate::error::{Context, Error, Result};
use crate::output::Terminal;

/// What one run of cargo made or found fresh.
pub struct Built {
    /// Each with its record, unless that is lost.
    pub crates: Vec<(Artifact, Option<Compilation>)>,
    pub scripts: Vec<BuildScript>,
    /// The errors and warnings of rustc.
    pub messages: Vec<Message>,
    /// Why it did not finish.
    pub failure: Option<Error>,
}

pub fn cargo(subcommand: &str, arguments: &CargoArgs) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args([subcommand, "--quiet", "--color=never"]).args(arguments.common_flags());
    if let Some(path) = &arguments.manifest_path {
        command.arg("--manifest-path").arg(path);
    }
    command.stdin(Stdio::null());
    command
}

/// What a cargo command prints, or its own message if it fails.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().cannot("run", command.get_program())?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(failure(&output.stderr)),
    }
}

fn failure(stderr: &[u8]) -> Error {
    let text = String::from_utf8_lossy(stderr);
    let text = text.trim();
    let message = text.strip_prefix("error: ").or_else(|| Some(text.split_once("\nerror: ")?.1));
    match message.unwrap_or(text) {
        "" => Error::new("cargo failed with no message; try `cargo check`"),
        message => Error::new(message),
    }
}

impl Workspace {
    pub fn check(
        &self,
        arguments: &CargoArgs,
        options: &Options,
        toolchain: &Toolchain,
        terminal: &Terminal,
    ) -> Result<Built> {
        let mut command = cargo("check", arguments);
        command.args(arguments.check_flags()).arg("--message-format=json");
        command.args(options.jobs.map(|jobs| format!("--jobs={jobs}")));
        command.arg("--target-dir").arg(&self.directory);
        command.env("CARGO_BUILD_BUILD_DIR", &self.directory).env("CARGO_INCREMENTAL", "0");
        self.stand_in(&mut command, toolchain)?;

        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().cannot("run", command.get_program())?;
        let (Some(stdout), Some(mut stderr)) = (child.stdout.take(), child.stderr.take()) else {
            return Err(Error::internal("cargo has no pipes"));
        };
        let stderr = std::thread::spawn(move || {
            let mut text = Vec::new();
            stderr.read_to_end(&mut text).map(|_| text).unwrap_or_default()
        });
        let (mut artifacts, mut scripts, mut messages) = (Vec::new(), Vec::new(), Vec::new());
        for message in Message::parse_stream(BufReader::new(stdout)).filter_map(|line| line.ok()) {
            match message {
                Message::CompilerArtifact(artifact) => {
                    terminal.status("Building", &artifact.target.name);
                    artifacts.push(artifact);
                }
                Message::BuildScriptExecuted(script) => scripts.push(script),
                other => messages.push(other),
            }
        }
        let status = child.wait().cannot("run", command.get_program())?;
        let stderr = stderr.join().unwrap_or_default();
        let failure = (!status.success())
            .then(|| compile_errors(&messages, arguments).unwrap_or_else(|| failure(&stderr)));

        // Cargo reports in the order that jobs finish.
        artifacts.sort_by(|a, b| {
            let key = |it: &Artifact| {
                (it.package_id.clone(), it.target.src_path.clone(), it.profile.test)
            };
            key(a).cmp(&key(b)).then_with(|| a.filenames.cmp(&b.filenames))
        });
        scripts.sort_by(|a, b| (&a.package_id, &a.out_dir).cmp(&(&b.package_id, &b.out_dir)));
        let compilations: Vec<_> = artifacts.par_iter().map(Compilation::of).collect();
        Ok(Built {
            crates: artifacts.into_iter().zip(compilations).collect(),
            scripts,
            messages,
            failure,
        })
    }

    /// Puts this binary in the place of the compilers.
    fn stand_in(&self, command: &mut Command, toolchain: &Toolchain) -> Result<()> {
        let tools = self.directory.join("tools");
        crate::files::create_folder(&tools)?;
        for (language, name) in Language::ALL.into_iter().zip([CC_NAME, CXX_NAME]) {
            let (shim, variable) = (install(&tools, name)?, language.variable());
            let for_host =
                toolchain.c_compilers.contains_key(&toolchain.host).then(|| variable.to_owned());
            let for_targets =
                toolchain.c_compilers.keys().map(|target| format!("{variable}_{target}"));
            for name in for_host.into_iter().chain(for_targets) {
                if toolchain.configuration.is_forced(&name) {
                    let value = serde_json::Value::from(shim.to_string_lossy());
                    command.arg(format!("--config=env.\"{name}\".value={value}"));
                }
                command.env(name, &shim);
            }
        }
        command.env("RUSTC_WRAPPER", install(&tools, RUSTC_NAME)?);
        self.context.give_to(command)
    }
}

fn install(directory: &Path, name: &str) -> Result<PathBuf> {
    let path = directory.join(format!("{name}{}", std::env::consts::EXE_SUFFIX));
    let binary = std::env::current_exe().cannot("find", "cargo-shapecheck")?;
    if path.symlink_metadata().is_ok() {
        std::fs::remove_file(&path).cannot("replace", &path)?;
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(binary, &path).cannot("create", &path)?;
    #[cfg(not(unix))]
    std::fs::copy(binary, &path).cannot("create", &path)?;
    Ok(path)
}

/// The first error. With `--keep-going`, the first of each crate.
fn compile_errors(messages: &[Message], arguments: &CargoArgs) -> Option<Error> {
    let errors = messages.iter().filter_map(|message| match message {
        Message::CompilerMessage(inner) => Some(inner).filter(|it| is_error(it)),
        _ => None,
    });
    let mut by_crate = BTreeMap::new();
    for error in errors.take(if arguments.keep_going { usize::MAX } else { 1 }) {
        by_crate.entry((&error.package_id, &error.target.name)).or_insert_with(|| describe(error));
    }
    let causes = by_crate.into_values().reduce(|earlier, next| format!("{earlier}\n{next}"))?;
    Some(Error::new(format!("{causes}; `cargo check` shows the details")))
}

fn is_error(message: &CompilerMessage) -> bool {
    matches!(message.message.level, DiagnosticLevel::Error | DiagnosticLevel::Ice)
}

fn describe(error: &CompilerMessage) -> String {
    let span = error.message.spans.iter().find(|span| span.is_primary);
    let place = span.map(|it| format!("{}:{}:{}: ", it.file_name, it.line_start, it.column_start));
    let (name, place, message) =
        (&error.target.name, place.unwrap_or_default(), &error.message.message);
    format!("`{name}` does not compile: {place}{message}")
}
