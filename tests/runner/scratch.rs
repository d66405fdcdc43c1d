//! Writes one form of a program into a folder where the command can check it.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::listing::Kind;
use crate::marks::{self, Mark};
use crate::program::{File, Form, Program};
use crate::twins::twins;

const FOLDER: &str = env!("CARGO_TARGET_TMPDIR");

pub struct Scratch {
    pub root: PathBuf,
    /// Where the fault may show. Only a correct form has none.
    pub marks: Vec<Mark>,
}

impl Scratch {
    /// Each thread has one folder for all its programs, so that they share what cargo has built and found out.
    pub fn write(program: &Program, form: Form) -> Result<Scratch, String> {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static THREAD: usize = THREADS.fetch_add(1, Ordering::Relaxed));
        let root = THREAD.with(|it| Path::new(FOLDER).join(format!("thread-{it}")));
        if root.exists() {
            std::fs::remove_dir_all(&root).unwrap();
        }
        let write_all = |files: &[File]| -> Vec<Mark> {
            files.iter().flat_map(|file| write(&root, file, form)).collect()
        };
        let shared_marks = write_all(&program.shared_files);
        let own_marks = write_all(&program.own_files);
        if program.kind == Kind::Rust {
            std::fs::write(root.join("Cargo.toml"), manifest(program)).unwrap();
        }
        // A shared marker would otherwise excuse a program whose own fault is not found.
        let marks = if own_marks.is_empty() { shared_marks } else { own_marks };
        if form == Form::Faulty && marks.is_empty() {
            return Err("The faulty twin needs a `//~ CODE` marker.".into());
        }
        Ok(Scratch { root, marks })
    }

    /// Moves the files of a test that failed to a folder that the next will not overwrite.
    pub fn keep(&self, program: &Program) -> PathBuf {
        let kept = Path::new(FOLDER).join("programs").join(&program.name);
        _ = std::fs::remove_dir_all(&kept);
        std::fs::create_dir_all(kept.parent().unwrap()).unwrap();
        std::fs::rename(&self.root, &kept).unwrap();
        kept
    }
}

fn write(root: &Path, file: &File, form: Form) -> Vec<Mark> {
    let [faulty, mended] = twins(&file.text);
    let (text, marks) =
        marks::strip(&file.path, if form == Form::Faulty { &faulty } else { &mended });
    let path = root.join(&file.path);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
    marks
}

/// It has only dotted keys, so that a header's line can add to any table.
fn manifest(program: &Program) -> String {
    let path = &program.own_files[0].path;
    let target = match program.headers.is_binary {
        true => format!("bin = [{{ name = \"input\", path = {path:?} }}]"),
        false => format!("lib.path = {path:?}"),
    };
    let more = program.headers.manifest.join("\n");
    format!(
        "package.name = \"input\"\npackage.edition = \"2021\"\nworkspace = {{}}\n{target}\n{more}\n"
    )
}
