//! Finds the C behind the static libraries that build scripts made, and reads it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use cargo_metadata::BuildScript;
use object::read::archive::ArchiveFile;
use rayon::prelude::*;
use shapecheck_c_frontend::{self as frontend, CompileCommand, Unit};
use shapecheck_ir::{Origin, Program};

use super::build::Crate;
use super::shim::{Capture, Language};
use super::wrapper;
use crate::c::{list_unread_file, other_language};
use crate::error::{Context, Error, Result};
use crate::settings::Settings;

struct Source {
    command: CompileCommand,
    language: Language,
    origin: Origin,
}

/// Code of a selected package that cannot be read is listed in `program` as unproved. In a
/// dependency it just defines nothing, so that only its callers are unproved.
pub fn read(
    settings: &Settings,
    crates: &[Crate],
    scripts: &[BuildScript],
    program: &mut Program,
) -> Result<Vec<Unit>> {
    let mut scripts: Vec<_> = scripts.iter().collect();
    scripts.sort_by_key(|script| &script.package_id);
    let mut sources = BTreeMap::new();
    for script in scripts {
        let out_dir = Some(script.out_dir.as_str());
        let mut owners =
            crates.iter().filter(|it| wrapper::variable(&it.invocation, "OUT_DIR") == out_dir);
        let Some(owner) = owners.next() else { continue };
        let origin = if owner.invocation.selected { Origin::User } else { Origin::Library };
        for library in libraries(script) {
            for (name, capture) in members(&library, script.out_dir.as_ref())? {
                if let Some(capture) = capture {
                    let (language, command) = (capture.language, capture.into_command());
                    sources.insert(command.clone(), Source { command, language, origin });
                } else if origin == Origin::User && library.starts_with(&script.out_dir) {
                    let reason = "the build made it without `CC`, so its source is not known";
                    frontend::list_unread(
                        program,
                        &name,
                        owner.artifact.manifest_path.as_ref(),
                        reason,
                    );
                }
            }
        }
    }

    let mut sources: Vec<Source> = sources.into_values().collect();
    // Features and targets decide what a build compiles, so a side file may go unused.
    for side_file in settings.side_files() {
        side_file.attach(sources.iter_mut().map(|source| &mut source.command))?;
    }
    let results: Vec<_> = sources.par_iter().map(read_source).collect();
    let mut units = Vec::new();
    for (source, result) in sources.iter().zip(results) {
        match result {
            Ok(unit) => units.push(unit),
            Err(_) if source.origin == Origin::Library => {}
            Err(frontend::Error::Unreadable { file, reason }) => {
                list_unread_file(program, &file, &reason)
            }
            Err(invalid) => return Err(Error::new(invalid)),
        }
    }
    Ok(units)
}

fn read_source(source: &Source) -> std::result::Result<Unit, frontend::Error> {
    let unreadable = |reason| frontend::Error::Unreadable { file: source.command.path(), reason };
    if let Some(reason) = other_language(&source.command.file) {
        return Err(unreadable(reason));
    }
    if !source.command.path().exists() {
        return Err(unreadable("it was deleted after it was compiled".into()));
    }
    // A `.c` file that is given to the C++ compiler is often C all the same.
    Unit::read(&source.command, source.origin).map_err(|error| match source.language {
        Language::C => error,
        Language::Cxx => unreadable("it is compiled as C++, which is not read".into()),
    })
}

/// The static libraries that the script links. One outside `OUT_DIR` may be the system's.
fn libraries(script: &BuildScript) -> Vec<PathBuf> {
    let without_kind = |text: &str| text.split_once('=').map_or(text, |(_, rest)| rest).to_owned();
    let directories =
        script.linked_paths.iter().map(|path| PathBuf::from(without_kind(path.as_str())));
    let mut all: Vec<PathBuf> = directories
        .flat_map(|directory| directory.read_dir().into_iter().flatten())
        .filter_map(|entry| Some(entry.ok()?.path()))
        .filter(|path| path.extension().is_some_and(|it| it == "a" || it == "lib"))
        .collect();
    all.sort();
    all.dedup();
    let is_named = |path: &PathBuf| {
        script.linked_libs.iter().any(|library| {
            let library = without_kind(library.as_str());
            let name = library.rsplit(':').next().unwrap_or_default();
            let spellings = [format!("lib{name}.a"), format!("{name}.lib"), name.to_owned()];
            spellings.iter().any(|spelling| path.ends_with(spelling))
        })
    };
    // The rest are left from earlier builds, unless `#[link]` attributes do all the naming.
    if all.iter().any(is_named) {
        all.retain(is_named);
    } else {
        all.retain(|path| path.starts_with(&script.out_dir));
    }
    all
}

/// The name of each object in a library, and how it was made if that is known.
fn members(library: &Path, out_dir: &Path) -> Result<Vec<(String, Option<Capture>)>> {
    let bytes = std::fs::read(library).cannot("read", library)?;
    let name = library.file_name().unwrap_or_default().to_string_lossy();
    let parse = || -> object::Result<Vec<_>> {
        let members = ArchiveFile::parse(&*bytes)?.members().map(|member| {
            let member = member?;
            let name = format!("{name}({})", String::from_utf8_lossy(member.name()));
            Ok((name, Capture::find(out_dir, member.data(&*bytes)?)))
        });
        members.collect()
    };
    Ok(parse().unwrap_or_else(|_| vec![(name.to_string(), None)]))
}
