//! Dumps the models of std for the binary's own target, so that no check has to wait for that.

use std::env;
use std::path::PathBuf;

use shapecheck_dump::{CrateCommand, Dumper, Invocation};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=models");
    let (out, target) = (PathBuf::from(env::var("OUT_DIR")?), env::var("TARGET")?);
    let compiler = CrateCommand::new(&Invocation {
        rustc: env::var("RUSTC")?.into(),
        args: vec![format!("--target={target}")],
        cwd: out.clone(),
        ..Invocation::default()
    });
    let command = compiler.for_models(&env::current_dir()?.join("models"));
    let is_lint = env::var("RUSTC_WORKSPACE_WRAPPER").is_ok_and(|it| it.contains("clippy-driver"));
    // Without a dump, each target folder gets one when it is first needed.
    let dump = (!is_lint).then(|| Dumper::new(&out, &command)?.run(&command));
    if let Some(Err(cause)) = &dump {
        cause.lines().for_each(|line| println!("cargo::warning={line}"));
    }
    let dump = dump.and_then(Result::ok);
    std::fs::write(out.join("models.dump"), dump.as_ref().map_or("", |dump| dump.text()))?;
    println!("cargo::rustc-env=MODELS_TARGET={}", if dump.is_some() { &target } else { "" });
    Ok(())
}
