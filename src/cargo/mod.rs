//! Checks Cargo packages: runs `cargo check` with this binary as its rustc wrapper and C compiler,
//! then lowers the Rust and the C that those recorded.

pub mod boundary;
mod build;
mod configuration;
mod context;
mod freshness;
mod native;
mod prepared;
mod selection;
mod shim;
mod spelling;
mod toolchain;
mod workspace;
mod wrapper;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{ExitCode, ExitStatus};

use shapecheck_driver::{Compiler, sealed};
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

/// One subject for each target triple. Procedural macros are for the host, whatever the target is.
pub fn load(prepared: &Prepared, options: &Options, terminal: &Terminal) -> Result<Vec<Subject>> {
    let targets: BTreeSet<_> = prepared.selected().map(|built| built.target()).collect();
    let named: Vec<&str> = targets.iter().copied().flatten().collect();
    let all = if named.is_empty() { prepared.toolchain.host.clone() } else { named.join(",") };
    targets
        .into_iter()
        .map(|target| load_for(prepared, (target, &all), options, terminal))
        .collect()
}

/// `all` names every target of the check.
fn load_for(
    prepared: &Prepared,
    (target, all): (Option<&str>, &str),
    options: &Options,
    terminal: &Terminal,
) -> Result<Subject> {
    let Prepared { toolchain, workspace, native, settings, .. } = prepared;
    let crates = || prepared.crates.iter().filter(|built| built.target() == target);
    let selected = || crates().filter(|built| built.invocation.selected);

    let mut program = Program::new(toolchain.target(target)?);
    let mut features: Vec<_> =
        selected().flat_map(|built| built.artifact.features.clone()).collect();
    features.sort();
    features.dedup();
    let triple = target.unwrap_or(&toolchain.host);
    let build =
        Build { target: Some(all.into()), features, rustc: Some(toolchain.release.clone()) };

    terminal.status("Reading", "Rust");
    let invocations: Vec<_> = crates().map(|built| built.invocation.clone()).collect();
    let lowering =
        shapecheck_driver::Options { assume_malloc_succeeds: options.assume_malloc_succeeds };
    let dumps = workspace.folder().join("dumps");
    let shapecheck_driver::Lowered { steps, script, interface: rust, mut safe_files, mut inputs } =
        shapecheck_driver::lower(&invocations, &dumps, lowering, &mut program)
            .map_err(Error::new)?;
    terminal.status("Reading", "C");
    let units = native.read(target, &mut program, &mut inputs)?;
    let linking = shapecheck_c_frontend::Options {
        assume_malloc_succeeds: options.assume_malloc_succeeds,
        other_system: !has_linux_records(triple, program.target),
        ..Default::default()
    };
    let c = (&units[..], Default::default());
    let mismatches = boundary::link(&mut program, &rust, c, settings, linking)?;
    steps.add_roots(&mut program);

    let packages = selected().map(|built| Package {
        id: built.artifact.package_id.repr.clone(),
        manifest_path: built.artifact.manifest_path.clone().into(),
        target: serde_json::to_value(&built.artifact.target).unwrap_or_default(),
    });
    let root: std::path::PathBuf = workspace.metadata.workspace_root.clone().into();
    let folders = prepared.members().into_iter().map(|member| member.folder);
    let spelling = spelling::Spelling::new(folders.chain([root.clone()]));
    program.files.values_mut().for_each(|file| spelling.apply(&mut file.path));
    safe_files.iter_mut().for_each(|file| spelling.apply(file));
    let packages = packages.collect();
    let compiler =
        Some(Compiler::new(&invocations, &workspace.folder().join("bodies").join(triple)));
    Ok(Subject { program, script, compiler, build, root, packages, mismatches, safe_files, inputs })
}

/// On 64 bits, musl's records are glibc's.
fn has_linux_records(triple: &str, target: Target) -> bool {
    triple.contains("-linux-gnu") || triple.contains("-linux-musl") && target.pointer_size == 8
}

/// Changes whenever the layout of a record does.
const RECORD_FORMAT: &str = "record 2";

fn write_record(path: &Path, record: &impl serde::Serialize) -> Result<()> {
    let text = serde_json::to_string(record).cannot("write", path)?;
    sealed::write(path, RECORD_FORMAT, &text).cannot("write", path)
}

fn read_record<T: serde::de::DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_str(&sealed::read(path, RECORD_FORMAT)?).ok()
}
