//! Runs the cases against the real std. These runs decide where arguments panic and lie.

use std::path::Path;
use std::process::Command;

use cargo_metadata::MetadataCommand;
use shapecheck_driver::Invocation;

use crate::Log;
use crate::table::{Case, Leeway};

pub struct Run {
    /// What `run_plan` takes to make this run again.
    pub plan: u64,
    /// Whether an argument panics or lies.
    pub is_disturbed: bool,
    pub description: String,
    pub log: Log,
}

/// The crates other than std that a table uses.
#[derive(Default)]
pub struct Libraries {
    /// What rustc needs to find them.
    pub flags: Vec<String>,
    pub commands: Vec<Invocation>,
}

impl Libraries {
    /// Compiles the newest release of each in the lock file, with no features.
    pub fn build(folder: &Path, names: &[String]) -> Libraries {
        let mut libraries = Libraries::default();
        for name in names {
            let metadata = MetadataCommand::new().current_dir(env!("CARGO_MANIFEST_DIR")).exec();
            let releases = metadata.unwrap().packages.into_iter().filter(|it| it.name == name);
            let package =
                releases.max_by_key(|it| it.version.clone()).expect("it is a dev-dependency");
            let (source, out) = (package.targets[0].src_path.as_str(), folder.to_str().unwrap());
            let args = [
                "--crate-name",
                name,
                "--crate-type",
                "lib",
                "--edition",
                package.edition.as_str(),
            ];
            let args = [&args[..], &["--cap-lints", "allow", "--out-dir", out, source]].concat();
            output(Command::new("rustc").args(&args)).unwrap();
            libraries.flags.extend(["--extern".into(), format!("{name}={out}/lib{name}.rlib")]);
            libraries.commands.push(Invocation {
                rustc: "rustc".into(),
                args: args.into_iter().map(String::from).collect(),
                cwd: folder.into(),
                ..Invocation::default()
            });
        }
        libraries
    }
}

/// The runs of each case.
pub fn runs(
    folder: &Path,
    source: &str,
    libraries: &Libraries,
    cases: &[Case],
) -> Result<Vec<Vec<Run>>, String> {
    let rows = Vec::from_iter(cases.iter().map(|it| (it.ranges(), it.leeway != Leeway::Unordered)));
    let main = include_str!("program/explore.rs");
    let program = format!("{source}{main}const CASES: &[([u8; 5], bool)] = &{rows:?};");
    std::fs::write(folder.join("main.rs"), program).unwrap();
    // The interpreter's simplest run is that of a release build, in which overflow wraps.
    let flags = ["--edition=2021", "-Awarnings", "-Cdebug-assertions=off", "--cfg=native"];
    output(
        Command::new("rustc")
            .args(flags)
            .args(&libraries.flags)
            .args(["--error-format=short", "main.rs"])
            .current_dir(folder),
    )?;

    let mut runs = Vec::from_iter(cases.iter().map(|_| Vec::new()));
    for line in output(&mut Command::new(folder.join("main")))?.lines() {
        let mut fields = line.split('\t');
        let mut next = || fields.next().unwrap();
        let (case, plan): (usize, _) = (next().parse().unwrap(), next().parse().unwrap());
        let (is_disturbed, description) = (next().parse().unwrap(), next().into());
        let log = fields.map(String::from).collect();
        runs[case].push(Run { plan, is_disturbed, description, log });
    }
    assert!(runs.iter().all(|runs| !runs.is_empty()));
    Ok(runs)
}

fn output(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    if output.status.success() {
        return Ok(text);
    }
    let (last, errors) = (text.lines().last(), String::from_utf8_lossy(&output.stderr));
    Err(format!("{command:?} fails after the run {last:?}:\n{errors}"))
}
