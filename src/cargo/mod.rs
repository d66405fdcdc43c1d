//! Checks Cargo packages: runs `cargo check` with this binary as its rustc wrapper and C compiler,
//! then lowers the Rust and the C that those recorded.

pub mod boundary;
mod build;
mod configuration;
mod native;
mod prepared;
mod safe;
mod selection;
mod shim;
mod toolchain;
mod wrapper;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::{ExitCode, ExitStatus};

use shapecheck_ir::{Program, Target};

pub use self::prepared::Prepared;
use self::toolchain::Toolchain;
use crate::check::Subject;
use crate::cli::Options;
use crate::error::{Context, Error, Result};
use crate::output::{Build, Package, Terminal};

/// The names under which this binary stands in for a compiler.
const RUSTC_NAME: &str = "shapecheck-rustc";
const CC_NAME: &str = "shapecheck-cc";
const CXX_NAME: &str = "shapecheck-c++";

/// Acts as a compiler, if that is what this binary was started as.
pub fn run_as_tool() -> Option<Result<ExitCode>> {
    let program = std::env::args_os().next()?;
    let status = match Path::new(&program).file_stem()?.to_str()? {
        RUSTC_NAME => wrapper::run(),
        CC_NAME => shim::run(shim::Language::C),
        CXX_NAME => shim::run(shim::Language::Cxx),
        _ => return None,
    };
    let code = |status: ExitStatus| status.code().and_then(|code| u8::try_from(code).ok());
    Some(status.map(|status| ExitCode::from(code(status).unwrap_or(1))))
}

pub fn load(prepared: &Prepared, options: &Options, terminal: &Terminal) -> Result<Subject> {
    let Prepared { toolchain, workspace, crates, scripts, settings } = prepared;
    let selected = || crates.iter().filter(|built| built.invocation.selected);

    let target =
        selected().find_map(|built| wrapper::values(&built.invocation.args, "--target").next());
    let mut program = Program::new(toolchain.target(target)?);
    let mut features: Vec<_> =
        selected().flat_map(|built| built.artifact.features.clone()).collect();
    features.sort();
    features.dedup();
    let triple = target.unwrap_or(&toolchain.host);
    let target = Some(triple.to_owned());
    let build = Build { target, features, rustc: Some(toolchain.release.clone()) };

    terminal.status("Reading", "Rust");
    let invocations: Vec<_> = crates.iter().map(|built| built.invocation.clone()).collect();
    let lowering =
        shapecheck_driver::Options { assume_malloc_succeeds: options.assume_malloc_succeeds };
    let (clients, rust) = match safe::is_all_safe(&invocations) {
        true => Default::default(),
        false => shapecheck_driver::lower(&invocations, &workspace.scratch, lowering, &mut program)
            .map_err(Error::new)?,
    };
    terminal.status("Reading", "C");
    let units = native::read(settings, crates, scripts, &mut program)?;
    let linking = shapecheck_c_frontend::Options {
        assume_malloc_succeeds: options.assume_malloc_succeeds,
        other_system: !has_linux_records(triple, program.target),
        ..Default::default()
    };
    let c = (&units[..], Default::default());
    let mismatches = boundary::link(&mut program, &rust, c, settings, linking)?;
    clients.finish(&mut program);

    let packages = selected().map(|built| Package {
        id: built.artifact.package_id.repr.clone(),
        manifest_path: built.artifact.manifest_path.clone().into(),
        target: serde_json::to_value(&built.artifact.target).unwrap_or_default(),
    });
    let root = workspace.metadata.workspace_root.clone().into();
    let c_files = units.iter().flat_map(shapecheck_c_frontend::Unit::files_read).collect();
    Ok(Subject { program, build, root, packages: packages.collect(), mismatches, c_files })
}

/// On 64 bits, musl's records are glibc's.
fn has_linux_records(triple: &str, target: Target) -> bool {
    triple.contains("-linux-gnu") || triple.contains("-linux-musl") && target.pointer_size == 8
}

/// A file name that stands for a value.
fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// A reader sees the whole record or none, even if the writer is interrupted.
fn write_record(path: &Path, record: &impl serde::Serialize) -> Result<()> {
    let partial = path.with_extension(format!("{}.partial", std::process::id()));
    let text = serde_json::to_vec(record).cannot("write", path)?;
    std::fs::create_dir_all(path.parent().unwrap_or(path)).cannot("write", path)?;
    std::fs::write(&partial, text)
        .and_then(|()| std::fs::rename(&partial, path))
        .cannot("write", path)
}

fn read_record<T: serde::de::DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}
