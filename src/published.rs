//! `--crate NAME@VERSION`: copies a published crate into a workspace of its own.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::str::FromStr;

use cargo_metadata::MetadataCommand;
use cargo_metadata::semver::Version;
use toml::{Table, Value};

use crate::cli::CargoArgs;
use crate::error::{Context, Error, Result};
use crate::files;

/// How a lock file names the default registry, whatever mirror stands in for it.
const REGISTRY: &str = "registry+https://github.com/rust-lang/crates.io-index";
/// As for any dependency, a lint that is newer than the crate must not stop its build.
const CAP_LINTS: &str = r#"target.'cfg(all())'.rustflags=["--cap-lints=allow"]"#;

#[derive(Clone)]
pub struct Published {
    name: String,
    version: Version,
}

impl FromStr for Published {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Published, Self::Err> {
        let is_name = |name: &str| {
            !name.is_empty()
                && name.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
        };
        match text.split_once('@').map(|(name, version)| (name, version.parse())) {
            Some((name, Ok(version))) if is_name(name) => {
                Ok(Published { name: name.into(), version })
            }
            _ => Err("give a name and a whole version, as in `linked-list@0.2.0`"),
        }
    }
}

/// Makes the copy, and gives the arguments that check it.
pub fn copy(published: &Published, arguments: &CargoArgs) -> Result<CargoArgs> {
    let target = target_directory(arguments)?;
    let name = format!("{}-{}", published.name, published.version);
    let folder = target.join("shapecheck").join("crates").join(&name);
    let source =
        fetch(published, &folder.with_added_extension("fetch"), arguments).map_err(|cause| {
            Error::new(format!("cannot get `{}@{}`: {cause}", published.name, published.version))
        })?;
    copy_folder(&source, &folder, true)?;

    let original = source.join("Cargo.toml");
    let text = files::read_text(&original).cannot("read", &original)?;
    let mut manifest: Table = toml::from_str(&text).cannot("parse", &original)?;
    detach(&mut manifest, arguments.selects_tests());
    let path = folder.join("Cargo.toml");
    update(&path, toml::to_string(&manifest).cannot("write", &path)?.as_bytes())?;

    let mut arguments = arguments.clone();
    (arguments.manifest_path, arguments.target_dir) = (Some(path), Some(target));
    arguments.config.push(CAP_LINTS.into());
    Ok(arguments)
}

fn cargo(subcommand: &str, arguments: &CargoArgs) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args([subcommand, "--quiet", "--color=never"]).args(arguments.common_flags());
    command.stdin(Stdio::null());
    command
}

fn metadata(command: &mut Command) -> Result<cargo_metadata::Metadata> {
    let output = command.arg("--format-version=1").output().cannot("run", command.get_program())?;
    if !output.status.success() {
        let text = String::from_utf8_lossy(&output.stderr);
        return Err(Error::new(text.trim().trim_start_matches("error: ")));
    }
    MetadataCommand::parse(String::from_utf8_lossy(&output.stdout)).map_err(Error::new)
}

/// That of the workspace which the user is in, if there is one.
fn target_directory(arguments: &CargoArgs) -> Result<PathBuf> {
    let named =
        arguments.target_dir.clone().or_else(|| Some(std::env::var_os("CARGO_TARGET_DIR")?.into()));
    let found = || {
        Some(metadata(cargo("metadata", arguments).arg("--no-deps")).ok()?.target_directory.into())
    };
    let path = named.or_else(found).unwrap_or_else(|| "target".into());
    std::path::absolute(&path).cannot("find", path)
}

/// Has cargo download the crate, for a package that depends on it. Gives its folder.
fn fetch(
    Published { name, version }: &Published,
    scratch: &Path,
    arguments: &CargoArgs,
) -> Result<PathBuf> {
    files::create_folder(scratch)?;
    let (manifest, lock) = (scratch.join("Cargo.toml"), scratch.join("Cargo.lock"));
    files::write(
        &manifest,
        format!(
            "[package]\nname = 'shapecheck-fetch'\nedition = '2021'\n[lib]\npath = 'none.rs'\n[workspace]\n\
             [dependencies]\n{name} = {{ version = '={version}', default-features = false }}\n"
        ),
    )?;
    // Faulty releases are often yanked, and cargo only takes those from a lock file.
    let entry = format!("name = '{name}'\nversion = '{version}'\nsource = '{REGISTRY}'");
    files::write(&lock, format!("[[package]]\n{entry}\n"))?;
    let packages =
        metadata(cargo("metadata", arguments).arg("--manifest-path").arg(manifest))?.packages;
    let package =
        packages.iter().find(|it| it.name == name && it.version.cmp_precedence(version).is_eq());
    let folder = package.and_then(|package| package.manifest_path.parent());
    folder.map(Into::into).ok_or_else(|| Error::new("it has no library"))
}

fn copy_folder(from: &Path, to: &Path, is_top: bool) -> Result<()> {
    files::create_folder(to)?;
    for entry in from.read_dir().cannot("read", from)? {
        let entry = entry.cannot("read", from)?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        // Cargo keeps the lock file up to date.
        let is_kept =
            is_top && (to.ends_with("Cargo.toml") || to.ends_with("Cargo.lock") && to.exists());
        if entry.file_type().cannot("read", &from)?.is_dir() {
            copy_folder(&from, &to, false)?;
        } else if !is_kept && std::fs::read(&to).ok() != std::fs::read(&from).ok() {
            // A build script may run it, so it keeps its permissions.
            std::fs::copy(&from, &to).cannot("copy", &from)?;
            _ = std::fs::File::open(&to)
                .and_then(|it| it.set_modified(std::time::SystemTime::now()));
        }
    }
    Ok(())
}

/// A file that is the same is left alone, so that the build stays fresh.
fn update(path: &Path, contents: &[u8]) -> Result<()> {
    if std::fs::read(path).is_ok_and(|old| old == contents) {
        Ok(())
    } else {
        files::write(path, contents)
    }
}

/// Removes what ties a manifest to the repository that it was published from.
fn detach(manifest: &mut Table, keeps_tests: bool) {
    manifest.retain(|key, _| !["patch", "replace"].contains(&key));
    manifest.insert("workspace".into(), Table::new().into());
    if let Some(package) = manifest.get_mut("package").and_then(Value::as_table_mut) {
        package.remove("workspace");
        // Publishing turns this off, and `--emit-tests` needs it.
        package.insert("autotests".into(), true.into());
    }
    // A feature may name a development dependency, which must then stay.
    let features = manifest.get("features").map(Value::to_string).unwrap_or_default();
    let detach_dependencies = |table: &mut Table| {
        for (kind, dependencies) in
            table.iter_mut().filter(|(key, _)| key.ends_with("dependencies"))
        {
            let Some(dependencies) = dependencies.as_table_mut() else { continue };
            dependencies.retain(|name, dependency| {
                dependency.as_table_mut().map(|it| it.remove("path"));
                keeps_tests || !kind.starts_with("dev") || features.contains(&format!("{name}/"))
            });
        }
    };
    detach_dependencies(manifest);
    let targets = manifest.get_mut("target").and_then(Value::as_table_mut);
    targets
        .into_iter()
        .flatten()
        .filter_map(|(_, it)| it.as_table_mut())
        .for_each(detach_dependencies);
}
