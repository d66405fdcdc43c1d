//! `cargo shapecheck c`: a program that is all C.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Deserialize;
use shapecheck_c_frontend::{self as frontend, CompileCommand, Models, Unit};
use shapecheck_ir::{Origin, Program, Target};

use crate::cargo::boundary;
use crate::check::Subject;
use crate::cli::{CArgs, Options};
use crate::error::{Context, Error, Result};
use crate::files;
use crate::output::{Build, Terminal};
use crate::settings::Settings;

pub fn load(
    arguments: &CArgs,
    settings: &Settings,
    options: &Options,
    terminal: &Terminal,
) -> Result<Subject> {
    terminal.status("Reading", "C");
    let root = std::env::current_dir().cannot("find", ".")?;
    let mut commands = commands(arguments)?;
    for side_file in settings.side_files() {
        side_file.attach(&mut commands)?;
    }
    for side_file in &arguments.contracts {
        if !side_file.relative_to(&root).attach(&mut commands)? {
            let file = side_file.unit.display();
            return Err(Error::new(format!(
                "`--contracts` names `{file}`, which is not being checked"
            )));
        }
    }

    let read = |command: &CompileCommand| match other_language(&command.file) {
        Some(reason) if command.path().is_file() => {
            Err(frontend::Error::Unreadable { file: command.path(), reason })
        }
        _ => Unit::read(command, Origin::User),
    };
    let (mut units, mut unread) = (Vec::new(), Vec::new());
    let (results, models) = rayon::join(
        || commands.par_iter().map(read).collect::<Vec<_>>(),
        || Models::likely(commands.first().map_or(&[], |command| &command.flags)),
    );
    for result in results {
        match result {
            Ok(unit) => units.push(unit),
            Err(frontend::Error::Unreadable { file, reason }) => unread.push((file, reason)),
            Err(invalid) => return Err(Error::new(invalid)),
        }
    }
    let mut program = Program::new(units.first().map_or(Target { pointer_size: 8 }, Unit::target));
    for (file, reason) in unread {
        list_unread_file(&mut program, &file, &reason);
    }
    let linking = frontend::Options {
        standalone: true,
        assume_malloc_succeeds: options.assume_malloc_succeeds,
        sv_comp: arguments.sv_comp,
        ..Default::default()
    };
    let c = (&units[..], models);
    let mismatches = boundary::link(&mut program, &Default::default(), c, settings, linking)?;
    // Checking nothing is not a proof.
    if program.roots.is_empty()
        && !program.source_functions.values().any(|function| function.exported)
        && let Some(first) = commands.first()
    {
        list_unread_file(
            &mut program,
            &first.path(),
            "there is no `main` and no exported function",
        );
    }
    let build =
        Build { target: units.first().map(Unit::triple), features: Vec::new(), rustc: None };
    rayon::spawn(|| drop(units));
    Ok(Subject {
        program,
        build,
        root,
        packages: Vec::new(),
        mismatches,
        script: Default::default(),
        compiler: None,
        safe_files: Vec::new(),
        inputs: Default::default(),
    })
}

/// How each file is compiled.
pub fn commands(arguments: &CArgs) -> Result<Vec<CompileCommand>> {
    let root = std::env::current_dir().cannot("find", ".")?;
    let mut commands = match &arguments.compile_commands {
        Some(database) => database_commands(&root.join(database), &arguments.files)?,
        None => {
            let compiler = compiler_words(std::env::var("CC").ok().as_deref(), "cc");
            let command = |file: &PathBuf| CompileCommand {
                compiler: compiler.clone(),
                directory: root.clone(),
                file: file.clone(),
                ..CompileCommand::default()
            };
            arguments.files.iter().map(command).collect()
        }
    };
    commands.iter_mut().for_each(|command| command.flags.extend(arguments.flags.iter().cloned()));
    Ok(commands)
}

pub fn list_unread_file(program: &mut Program, file: &Path, reason: &str) {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    frontend::list_unread(program, &name, file, reason);
}

/// Why a file is not read, if its name says that it is not C.
pub fn other_language(file: &Path) -> Option<String> {
    let language = match file.extension()?.to_str()? {
        "cc" | "cpp" | "cxx" | "c++" | "C" | "ii" => "C++",
        "s" | "S" | "asm" => "assembly",
        "m" | "mm" => "Objective-C",
        "cu" => "CUDA",
        _ => return None,
    };
    Some(format!("it is {language}, which is not read"))
}

/// A variable such as `CC` holds a path, which may have spaces, or else words.
pub fn compiler_words(value: Option<&str>, default: &str) -> Vec<String> {
    match value.map(str::trim).filter(|value| !value.is_empty()) {
        None => vec![default.to_owned()],
        Some(path) if Path::new(path).is_file() => vec![path.to_owned()],
        Some(words) => words.split_whitespace().map(str::to_owned).collect(),
    }
}

/// An entry of `compile_commands.json`.
#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// The first command for each file, or for each of `only` if that is not empty.
fn database_commands(path: &Path, only: &[PathBuf]) -> Result<Vec<CompileCommand>> {
    let text = files::read_text(path).cannot("read", path)?;
    let entries: Vec<Entry> = serde_json::from_str(&text).cannot("parse", path)?;
    let mut commands: Vec<CompileCommand> = Vec::new();
    for entry in entries {
        let words = entry.arguments.or_else(|| shlex::split(entry.command.as_deref()?));
        let Some(words) = words.filter(|words| !words.is_empty()) else {
            return Err(format!("`{}` has no command", entry.file.display())).cannot("parse", path);
        };
        // A launcher such as ccache comes before the compiler.
        let is_program = |word: &&String| !word.starts_with(['-', '@']) && !word.ends_with(".c");
        let leading = 1 + words[1..].iter().take_while(is_program).count();
        commands.push(CompileCommand {
            compiler: words[..leading].to_vec(),
            flags: CompileCommand::split_arguments(&words[leading..]).0,
            directory: path.parent().unwrap_or(path).join(entry.directory),
            file: entry.file,
            ..CompileCommand::default()
        });
    }
    let mut seen = rustc_hash::FxHashSet::default();
    commands.retain(|command| seen.insert(command.path()));
    if commands.is_empty() {
        return Err(Error::new(format!("`{}` lists no file", path.display())));
    }
    if only.is_empty() {
        return Ok(commands);
    }
    let select = |file: &PathBuf| {
        let wanted = file.canonicalize().cannot("read", file)?;
        let is_wanted =
            |command: &&CompileCommand| command.path().canonicalize().is_ok_and(|p| p == wanted);
        let missing = || format!("`{}` does not list `{}`", path.display(), file.display());
        commands.iter().find(is_wanted).cloned().ok_or_else(|| Error::new(missing()))
    };
    only.iter().map(select).collect()
}
