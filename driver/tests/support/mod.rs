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
    std::fs::write(folder.join("lib.rs"), source).unwrap();
    let invocation = Invocation {
        rustc: "rustc".into(),
        args: ["--crate-name", "input", "--crate-type", "lib", "--edition=2021", "lib.rs"]
            .map(String::from)
            .into(),
        cwd: folder.into(),
        selected: true,
        ..Invocation::default()
    };
    let mut program = Program::new(Target { pointer_size: size_of::<usize>() as u8 });
    let scratch = tempfile::tempdir().unwrap();
    let _lowered =
        shapecheck_driver::lower(&[invocation], scratch.path(), Options::default(), &mut program)
            .unwrap();
    program
}
