//! Checks Cargo packages: runs `cargo check` with this binary as its rustc wrapper and C compiler,
//! then lowers the Rust and the C that those recorded.

mod build;
mod native;
mod prepared;
mod selection;
mod shim;
mod wrapper;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus};

use shapecheck_ir::{Program, Target};

pub use self::prepared::Prepared;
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
    let target = Some(target.unwrap_or(&toolchain.host).to_owned());
    let build = Build { target, features, rustc: Some(toolchain.release.clone()) };

    terminal.status("Reading", "Rust");
    let invocations: Vec<_> = crates.iter().map(|built| built.invocation.clone()).collect();
    let lowering =
        shapecheck_driver::Options { assume_malloc_succeeds: options.assume_malloc_succeeds };
    let clients =
        shapecheck_driver::lower(&invocations, &workspace.scratch, lowering, &mut program)
            .map_err(Error::new)?;
    terminal.status("Reading", "C");
    let units = native::read(settings, crates, scripts, &mut program)?;
    let linking = shapecheck_c_frontend::Options {
        assume_malloc_succeeds: options.assume_malloc_succeeds,
        ..Default::default()
    };
    shapecheck_c_frontend::link(&mut program, &units, linking);
    clients.finish(&mut program);

    let packages = selected().map(|built| Package {
        id: built.artifact.package_id.repr.clone(),
        manifest_path: built.artifact.manifest_path.clone().into(),
        target: serde_json::to_value(&built.artifact.target).unwrap_or_default(),
    });
    let root = workspace.metadata.workspace_root.clone().into();
    Ok(Subject { program, build, root, packages: packages.collect() })
}

struct Toolchain {
    host: String,
    release: String,
}

impl Toolchain {
    fn find() -> Result<Toolchain> {
        let text = ask_rustc(&["-vV"])?;
        let field = |name| text.lines().find_map(|line| line.strip_prefix(name)).map(str::to_owned);
        match (field("host: "), field("release: ")) {
            (Some(host), Some(release)) => Ok(Toolchain { host, release }),
            _ => Err(Error::new("`rustc -vV` names no host and release; check `RUSTC`")),
        }
    }

    fn target(&self, triple: Option<&str>) -> Result<Target> {
        let triple = triple.unwrap_or(&self.host);
        let cfg = ask_rustc(&["--print", "cfg", "--target", triple])?;
        let has = |setting| cfg.lines().any(|line| line == setting);
        match has("target_endian=\"little\"") {
            true if has("target_pointer_width=\"64\"") => Ok(Target { pointer_size: 8 }),
            true if has("target_pointer_width=\"32\"") => Ok(Target { pointer_size: 4 }),
            _ => Err(Error::new(format!(
                "`{triple}` is not a little-endian target of 32 or 64 bits; choose one with `--target`"
            ))),
        }
    }
}

fn ask_rustc(arguments: &[&str]) -> Result<String> {
    let rustc = std::env::var_os("RUSTC").unwrap_or("rustc".into());
    let output = Command::new(&rustc).args(arguments).output().cannot("run", &rustc)?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).trim()).cannot("run", &rustc);
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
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
