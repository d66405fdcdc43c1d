//! A test program, as it is read from the repository.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::headers::Headers;
use crate::listing::{AUXILIARY, Entry, Kind, children, has_extension};

pub struct Program {
    pub name: String,
    pub kind: Kind,
    pub headers: Headers,
    pub forms: Vec<Form>,
    /// The file itself, or all of the crate.
    pub own_files: Vec<File>,
    /// What a lone file may share with its neighbours.
    pub shared_files: Vec<File>,
}

pub struct File {
    /// Where it goes in the folder that is checked.
    pub path: PathBuf,
    pub text: String,
}

/// A program with twins has both forms, and any other has one.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Faulty,
    Correct,
}

impl fmt::Display for Form {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if *self == Form::Faulty { "faulty" } else { "correct" })
    }
}

impl Program {
    pub fn read(entry: &Entry) -> Result<Program, String> {
        let kind = Kind::of(&entry.path).ok_or(
            "This is neither a program nor the snapshot of one. Delete it, or move it to an \
             `auxiliary` folder.",
        )?;
        let (own_files, shared_files) = match kind {
            Kind::Crate => (read_all(&entry.path, &entry.path), Vec::new()),
            _ => (read_all(&entry.path, entry.path.parent().unwrap()), shared_files(entry)),
        };
        let has = |text| own_files.iter().any(|file| file.text.contains(text));
        let forms = match (has("«"), has("//~")) {
            (true, _) => vec![Form::Faulty, Form::Correct],
            (false, true) => vec![Form::Faulty],
            (false, false) => vec![Form::Correct],
        };

        let headers = Headers::parse(own_files.iter().flat_map(|file| file.text.lines()))?;
        if kind != Kind::Rust && (headers.is_binary || !headers.manifest.is_empty()) {
            return Err("`binary`, `contracts` and `manifest` are for a lone Rust file.".into());
        }
        let mut misses = headers.known_misses.iter();
        if let Some(miss) = misses.find(|miss| !forms.iter().any(|&form| miss.can_befall(form))) {
            return Err(format!("A {} program cannot have the outcome `{miss}`.", forms[0]));
        }
        Ok(Program { name: entry.name.clone(), kind, headers, forms, own_files, shared_files })
    }

    /// The first file of its Rust, named from the `folder` that it has been written to.
    pub fn crate_root(&self, folder: &Path) -> Option<PathBuf> {
        match self.kind {
            Kind::C => None,
            Kind::Rust => Some(self.own_files[0].path.clone()),
            Kind::Crate => ["src/lib.rs", "src/main.rs"]
                .map(PathBuf::from)
                .into_iter()
                .find(|it| folder.join(it).exists()),
        }
    }
}

/// The `auxiliary` folder beside the program, and the C headers of each folder that it is in.
fn shared_files(entry: &Entry) -> Vec<File> {
    let depth = Path::new(&entry.name).components().count();
    let folders: Vec<_> = entry.path.ancestors().skip(1).take(depth).collect();
    let mut files = read_all(&folders[0].join(AUXILIARY), folders[0]);
    for folder in folders.into_iter().rev() {
        let headers = children(folder).into_iter().filter(|path| has_extension(path, "h"));
        files.extend(headers.flat_map(|path| read_all(&path, folder)));
    }
    files
}

/// The files at or under `path`, named from `base`. What cargo leaves in a crate is not part of it.
fn read_all(path: &Path, base: &Path) -> Vec<File> {
    if !path.exists() || path.ends_with("target") || path.ends_with("Cargo.lock") {
        Vec::new()
    } else if path.is_dir() {
        children(path).iter().flat_map(|child| read_all(child, base)).collect()
    } else {
        let text = std::fs::read_to_string(path).expect("test programs are text");
        vec![File { path: path.strip_prefix(base).unwrap().to_owned(), text }]
    }
}
