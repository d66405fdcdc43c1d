//! Lowers a library that is given as text.

use std::path::{Path, PathBuf};

use shapecheck_driver::{Invocation, Options};
use shapecheck_ir::{Program, Target};

pub fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("driver").join(name);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// The source stays in `folder`, as `lib.rs`.
pub fn lower(folder: &Path, source: &str) -> Program {
    lower_with(folder, source, &[], &[])
}

/// The same, with more flags for rustc, and the commands that built its dependencies.
pub fn lower_with(
    folder: &Path,
    source: &str,
    flags: &[String],
    libraries: &[Invocation],
) -> Program {
    std::fs::write(folder.join("lib.rs"), source).unwrap();
    let mut invocation = Invocation {
        rustc: "rustc".into(),
        args: ["--crate-name", "input", "--crate-type", "lib", "--edition=2021", "lib.rs"]
            .map(String::from)
            .into(),
        cwd: folder.into(),
        selected: true,
        ..Invocation::default()
    };
    invocation.args.extend_from_slice(flags);
    let invocations = [libraries, &[invocation]].concat();
    let mut program = Program::new(Target { pointer_size: size_of::<usize>() as u8 });
    let scratch = tempfile::tempdir().unwrap();
    let _lowered =
        shapecheck_driver::lower(&invocations, scratch.path(), Options::default(), &mut program)
            .unwrap();
    program
}
