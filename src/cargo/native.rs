//! Finds the C behind the static libraries that build scripts made, and reads it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cargo_metadata::BuildScript;
use object::read::archive::ArchiveFile;
use rayon::prelude::*;
use shapecheck_c_frontend::{self as frontend, CompileCommand, Unit};
use shapecheck_driver::Inputs;
use shapecheck_ir::{Origin, Program};

use super::selection::Crate;
use super::shim::{Capture, Found, Language, Preprocessed, outline};
use super::wrapper;
use crate::c::list_unread_file;
use crate::error::{Context, Error, Result};
use crate::side_files::SideFile;

/// What the build scripts link.
#[derive(Default)]
pub struct Native {
    sources: Vec<Source>,
    unknown: Vec<UnknownObject>,
}

struct Source {
    /// The triple of the crate that links it, as [`Crate::target`] gives it.
    target: Option<String>,
    command: CompileCommand,
    language: Language,
    origin: Origin,
    text: Preprocessed,
}

/// One of a selected package, whose source is not known.
#[derive(Debug)]
struct UnknownObject {
    target: Option<String>,
    name: String,
    manifest: PathBuf,
}

impl Native {
    /// Also gives the scripts whose objects are stale. `run` is the present check.
    pub fn find<'s>(
        crates: &[Crate],
        scripts: &'s [BuildScript],
        run: &str,
    ) -> Result<(Native, Vec<&'s BuildScript>)> {
        let owned = scripts.iter().filter_map(|script| {
            let out_dir = Some(script.out_dir.as_str());
            let owns = |it: &&Crate| wrapper::variable(&it.invocation, "OUT_DIR") == out_dir;
            Some((script, crates.iter().find(owns)?, libraries(script)))
        });
        let mut owned: Vec<_> = owned.collect();
        // The C of a dependency matters only if checked code may call it.
        if crates.iter().all(|it| !it.invocation.selected || it.invocation.is_safe())
            && owned
                .iter()
                .all(|(_, owner, linked)| !owner.invocation.selected || linked.is_empty())
        {
            owned.clear();
        }
        let (mut sources, mut unknown, mut stale) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (script, owner, libraries) in owned {
            let origin = if owner.invocation.selected { Origin::User } else { Origin::Library };
            for library in libraries {
                for (name, found) in members(&library, script.out_dir.as_ref(), run)? {
                    let target = owner.target().map(str::to_owned);
                    stale.extend(matches!(found, Found::Stale).then_some(script));
                    if let Found::Current(capture, text) = found {
                        let Capture { command, language, .. } = *capture;
                        // A build may compile one file twice, with a header that it rewrites.
                        let key = (target.clone(), command.clone(), outline(&text).ok());
                        sources.insert(key, Source { target, command, language, origin, text });
                    } else if origin == Origin::User && library.starts_with(&script.out_dir) {
                        let manifest = owner.artifact.manifest_path.clone().into();
                        unknown.push(UnknownObject { target, name, manifest });
                    }
                }
            }
        }
        Ok((Native { sources: sources.into_values().collect(), unknown }, stale))
    }

    /// Features and targets decide what a build compiles, so a side file may go unused.
    pub fn attach(&mut self, side_files: &[SideFile]) -> Result<()> {
        for side_file in side_files {
            side_file.attach(self.sources.iter_mut().map(|source| &mut source.command))?;
        }
        for source in self.sources.iter_mut().filter(|it| it.command.side_file.is_some()) {
            let alone = CompileCommand { side_file: None, ..source.command.clone() };
            source.text = if alone.preprocess() == source.text {
                source.command.preprocess()
            } else {
                let reason =
                    "its side file cannot be added, since the build changed what it includes";
                Err(frontend::Error::Unreadable { file: alone.path(), reason: reason.into() })
            };
        }
        Ok(())
    }

    /// Changes whenever what [`Native::read`] would read does.
    pub fn describe(&self) -> String {
        let sources =
            self.sources.iter().map(|Source { target, command, language, origin, text }| {
                (target, command, language, origin, outline(text))
            });
        format!("{:?}", (sources.collect::<Vec<_>>(), &self.unknown))
    }

    /// Code of a selected package that cannot be read is listed in `program` as unproved. In a
    /// dependency it just defines nothing, so that only its callers are unproved.
    pub fn read(
        &self,
        target: Option<&str>,
        program: &mut Program,
        inputs: &mut Inputs,
    ) -> Result<Vec<Unit>> {
        for object in self.unknown.iter().filter(|it| it.target.as_deref() == target) {
            let reason = "the build made it without `CC`, so its source is not known";
            frontend::list_unread(program, &object.name, &object.manifest, reason);
        }
        let sources: Vec<_> =
            self.sources.iter().filter(|it| it.target.as_deref() == target).collect();
        let results: Vec<_> = sources.par_iter().map(|source| source.read()).collect();
        let (mut units, mut files) = (Vec::new(), std::collections::BTreeSet::new());
        for (source, result) in sources.iter().zip(results) {
            match result {
                Ok(unit) => {
                    files.extend(unit.files_read());
                    units.push(unit);
                }
                Err(_) if source.origin == Origin::Library => {}
                Err(frontend::Error::Unreadable { file, reason }) => {
                    list_unread_file(program, &file, &reason)
                }
                Err(invalid) => return Err(Error::new(invalid)),
            }
        }
        // Lowering takes the columns from these.
        inputs.add_files(files, SystemTime::now());
        Ok(units)
    }
}

impl Source {
    fn read(&self) -> std::result::Result<Unit, frontend::Error> {
        let text = self.text.as_ref().map_err(Clone::clone);
        // A `.c` file that is given to the C++ compiler is often C all the same.
        let is_named_c = crate::c::other_language(&self.command.file).is_none();
        text.and_then(|text| Unit::from_text(&self.command, text, self.origin)).map_err(|error| {
            match self.language {
                Language::Cxx if is_named_c => frontend::Error::Unreadable {
                    file: self.command.path(),
                    reason: "it is compiled as C++, which is not read".into(),
                },
                Language::C | Language::Cxx => error,
            }
        })
    }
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
fn members(library: &Path, out_dir: &Path, run: &str) -> Result<Vec<(String, Found)>> {
    let bytes = std::fs::read(library).cannot("read", library)?;
    let name = library.file_name().unwrap_or_default().to_string_lossy();
    let parse = || -> object::Result<Vec<_>> {
        let members = ArchiveFile::parse(&*bytes)?.members().map(|member| {
            let member = member?;
            Ok((
                format!("{name}({})", String::from_utf8_lossy(member.name())),
                member.data(&*bytes)?,
            ))
        });
        members.collect()
    };
    let Ok(objects) = parse() else { return Ok(vec![(name.to_string(), Found::Unknown)]) };
    let find = |(name, object)| (name, Capture::find(out_dir, object, run));
    Ok(objects.into_par_iter().map(find).collect())
}
