//! What is to be checked, before its code is read: Cargo packages, or the files of a C program.

use std::path::{Path, PathBuf};

use crate::cache::{Cache, Unchanged};
use crate::check::Subject;
use crate::cli::{CArgs, Input, Options};
use crate::error::Result;
use crate::output::Terminal;
use crate::settings::Settings;
use crate::{c, cargo};

pub enum Project<'a> {
    Cargo(Box<cargo::Prepared>),
    C(&'a CArgs, Settings),
}

/// A package that is being checked. Plain C is one, with no name.
#[derive(Default)]
pub struct Member {
    pub name: Option<String>,
    pub folder: PathBuf,
    pub features: Vec<String>,
    /// Whether it is a copy of a published crate.
    pub is_under_review: bool,
}

impl Member {
    /// The index of the one that a file belongs to. One that lies outside them all is the first's.
    pub fn holding(members: &[Member], file: &Path) -> usize {
        let holders = (0..members.len()).filter(|&it| file.starts_with(&members[it].folder));
        holders.max_by_key(|&it| members[it].folder.components().count()).unwrap_or(0)
    }
}

impl<'a> Project<'a> {
    pub fn open(input: &'a Input, options: &Options, terminal: &Terminal) -> Result<Project<'a>> {
        Ok(match input {
            Input::Cargo(arguments) => {
                Project::Cargo(Box::new(cargo::Prepared::new(arguments, options, terminal)?))
            }
            Input::C(arguments) => {
                Project::C(arguments, Settings::of_file(arguments.settings.as_deref())?)
            }
        })
    }

    /// One for each target triple.
    pub fn load(&self, options: &Options, terminal: &Terminal) -> Result<Vec<Subject>> {
        match self {
            Project::Cargo(prepared) => cargo::load(prepared, options, terminal),
            Project::C(arguments, settings) => {
                Ok(vec![c::load(arguments, settings, options, terminal)?])
            }
        }
    }

    pub fn settings(&self) -> &Settings {
        match self {
            Project::Cargo(prepared) => &prepared.settings,
            Project::C(_, settings) => settings,
        }
    }

    /// There is at least one.
    pub fn members(&self) -> Vec<Member> {
        match self {
            Project::Cargo(prepared) => prepared.members(),
            Project::C(..) => vec![Member::default()],
        }
    }

    /// Plain C has one only if it is given a target directory.
    pub fn cache(&self) -> Option<Cache> {
        let folder = match self {
            Project::Cargo(prepared) => prepared.folder().to_owned(),
            Project::C(arguments, _) => arguments.target_dir.as_ref()?.join("shapecheck"),
        };
        Some(Cache { folder: folder.join("cache") })
    }

    /// `how` stands for the options of the analysis.
    pub fn unchanged<'c>(&self, cache: &'c Cache, how: &str) -> Option<Unchanged<'c>> {
        let Project::Cargo(prepared) = self else { return None };
        Unchanged::new(cache, format!("{how} {}", prepared.request()), prepared.contents.as_ref()?)
    }
}
