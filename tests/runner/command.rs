//! Runs the built command.

use std::path::Path;
use std::process::Command;

use crate::listing::Kind;
use crate::program::Program;
use crate::report::Report;
use crate::vendored;

pub struct Run {
    pub stderr: String,
    /// There is none after a crash, or if the program does not compile.
    pub report: Option<Report>,
}

pub fn run(program: &Program, folder: &Path, arguments: &[String]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-shapecheck"));
    command.arg("shapecheck").current_dir(folder);
    if program.kind == Kind::C {
        command.arg("c").arg(&program.own_files[0].path);
    }
    command.args(["-v", "--no-cache", "--color=never", "--report=report.json"]).args(arguments);
    command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("target"));
    if program.headers.needs_vendored_headers {
        command.env("C_INCLUDE_PATH", vendored::include_path());
    }
    let output = command.output().expect("the command was built");

    let report = matches!(output.status.code(), Some(0 | 1)).then(|| {
        let text = std::fs::read(folder.join("report.json")).expect("a check writes its report");
        serde_json::from_slice(&text).expect("the report has its documented fields")
    });
    Run { stderr: String::from_utf8_lossy(&output.stderr).into_owned(), report }
}
