//! Runs `cargo check` in a directory of our own.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{Artifact, BuildScript, CompilerMessage, Message, Metadata, MetadataCommand};
use shapecheck_driver::Invocation;

use super::shim::Language;
use super::{CC_NAME, CXX_NAME, RUSTC_NAME, Toolchain, digest, read_record, wrapper};
use crate::cli::{CargoArgs, Options};
use crate::error::{Context, Error, Result};
use crate::output::Terminal;

pub struct Workspace {
    pub metadata: Metadata,
    /// For the driver. Workspaces that share a target directory share this.
    pub scratch: PathBuf,
    /// Cargo takes two packages of one name in two workspaces for one package, and may then find
    /// the wrong one fresh. So each workspace has its own.
    directory: PathBuf,
    /// Keeps another run from changing the build while this one reads it.
    _lock: File,
}

/// A crate that was checked and not compiled, as all are that the selected ones link.
pub struct Crate {
    pub artifact: Artifact,
    pub invocation: Invocation,
}

#[derive(Default)]
pub struct Built {
    pub crates: Vec<Crate>,
    pub scripts: Vec<BuildScript>,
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
    pub fn open(arguments: &CargoArgs) -> Result<Workspace> {
        let text =
            output_of(cargo("metadata", arguments).args(["--no-deps", "--format-version=1"]))?;
        let metadata = MetadataCommand::parse(text).map_err(Error::new)?;
        let target = match &arguments.target_dir {
            Some(directory) => std::path::absolute(directory).cannot("find", directory)?,
            None => metadata.target_directory.clone().into(),
        };
        let ours = target.join("shapecheck");
        let key = digest((&metadata.workspace_root, env!("CARGO_PKG_VERSION")));
        let (scratch, directory) = (ours.join("dumps"), ours.join(key));
        for path in [&scratch, &directory] {
            std::fs::create_dir_all(path).cannot("create", path)?;
        }
        // The C front end's temporary files stay in our folder too.
        _ = tempfile::env::override_temp_dir(&scratch);
        let path = directory.join("lock");
        let lock = File::create(&path).cannot("create", &path)?;
        match lock.lock() {
            Err(error) if error.kind() == std::io::ErrorKind::Unsupported => {}
            result => result.cannot("lock", &path)?,
        }
        Ok(Workspace { metadata, scratch, directory, _lock: lock })
    }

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
        let target = arguments.target.as_deref().or(toolchain.configuration.target());
        self.stand_in(&mut command, toolchain, target.unwrap_or(&toolchain.host))?;

        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().cannot("run", command.get_program())?;
        let (Some(stdout), Some(mut stderr)) = (child.stdout.take(), child.stderr.take()) else {
            return Err(Error::internal("cargo has no pipes"));
        };
        let stderr = std::thread::spawn(move || {
            let mut text = Vec::new();
            stderr.read_to_end(&mut text).map(|_| text).unwrap_or_default()
        });
        let (mut artifacts, mut built, mut first_error) = (Vec::new(), Built::default(), None);
        for message in Message::parse_stream(BufReader::new(stdout)).filter_map(|line| line.ok()) {
            crate::output::forward(&message, options);
            match message {
                Message::CompilerArtifact(artifact) => {
                    terminal.status("Building", &artifact.target.name);
                    artifacts.push(artifact);
                }
                Message::BuildScriptExecuted(script) => built.scripts.push(script),
                Message::CompilerMessage(message) if is_error(&message) => {
                    first_error.get_or_insert(message);
                }
                _ => { /* Warnings are for `cargo check` to show. */ }
            }
        }
        let status = child.wait().cannot("run", command.get_program())?;
        let stderr = stderr.join().unwrap_or_default();
        if !status.success() {
            return Err(first_error.map_or_else(|| failure(&stderr), |error| compile_error(&error)));
        }

        // Cargo reports in the order that jobs finish.
        artifacts.sort_by(|a, b| {
            let key = |it: &Artifact| {
                (it.package_id.clone(), it.target.src_path.clone(), it.profile.test)
            };
            key(a).cmp(&key(b)).then_with(|| a.filenames.cmp(&b.filenames))
        });
        for artifact in artifacts {
            let [metadata] = &artifact.filenames[..] else { continue };
            if metadata.extension() == Some("rmeta") {
                let record = read_record(&wrapper::record_path(metadata.as_ref()));
                let invocation = record.ok_or_else(|| self.lost_record(&artifact))?;
                built.crates.push(Crate { artifact, invocation });
            }
        }
        Ok(built)
    }

    fn lost_record(&self, artifact: &Artifact) -> Error {
        let (name, directory) = (&artifact.target.name, self.directory.display());
        Error::new(format!("the record of how `{name}` was built is lost; delete `{directory}`"))
    }

    /// Puts this binary in the place of the compilers.
    fn stand_in(&self, command: &mut Command, toolchain: &Toolchain, target: &str) -> Result<()> {
        let Toolchain { configuration, host, .. } = toolchain;
        let users = |language: Language| language.users_compiler(configuration, host, target);
        let compilers = [Language::C, Language::Cxx].map(|it| (it, users(it)));
        // Build scripts run again when `CC` changes, so it must change when the user's does.
        let tools = self.directory.join(format!("tools-{}", digest(&compilers)));
        std::fs::create_dir_all(&tools).cannot("create", &tools)?;
        for ((language, compiler), name) in compilers.into_iter().zip([CC_NAME, CXX_NAME]) {
            let (shim, variable) = (install(&tools, name)?, language.variable());
            command.env(language.saved_variable(), compiler);
            let for_host = (target == host).then(|| variable.to_owned());
            for name in for_host.into_iter().chain([format!("{variable}_{target}")]) {
                if configuration.is_forced(&name) {
                    let value = serde_json::Value::from(shim.to_string_lossy());
                    command.arg(format!("--config=env.\"{name}\".value={value}"));
                }
                command.env(name, &shim);
            }
        }
        wrapper::configure(command, configuration, &install(&tools, RUSTC_NAME)?);
        Ok(())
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

fn is_error(message: &CompilerMessage) -> bool {
    matches!(message.message.level, DiagnosticLevel::Error | DiagnosticLevel::Ice)
}

fn compile_error(error: &CompilerMessage) -> Error {
    let span = error.message.spans.iter().find(|span| span.is_primary);
    let place = span.map(|it| format!("{}:{}:{}: ", it.file_name, it.line_start, it.column_start));
    let (name, place, message) =
        (&error.target.name, place.unwrap_or_default(), &error.message.message);
    Error::new(format!(
        "`{name}` does not compile: {place}{message}; `cargo check` shows the details"
    ))
}
