//! What a project says about its checks: `[workspace.metadata.shapecheck]` and
//! `[package.metadata.shapecheck]`, or for plain C the file `shapecheck.toml`.

mod table;

use std::num::NonZeroU32;
use std::path::{Component, Path, PathBuf};

use cargo_metadata::{Metadata, Package};
use serde_json::Value;

use self::table::Table;
use crate::error::{Context, Result};
use crate::files;
use crate::levels::{Level, Lint};
use crate::side_files::SideFile;

const FILE_NAME: &str = "shapecheck.toml";

#[derive(Debug, Default)]
pub struct Settings {
    /// The workspace's table, or that of plain C.
    shared: Table,
    /// One for each selected member, even if it is empty.
    packages: Vec<Table>,
    is_under_review: bool,
}

impl Settings {
    pub fn of_packages(
        metadata: &Metadata,
        is_selected: impl Fn(&Package) -> bool,
    ) -> Result<Settings> {
        let read = |owner: &str, values: &Value, manifest: PathBuf| {
            Table::read(values.get("shapecheck"), &manifest)
                .cannot(&format!("use `[{owner}.metadata.shapecheck]` of"), &manifest)
        };
        let manifest = metadata.workspace_root.join("Cargo.toml");
        let packages = metadata.packages.iter().filter(|package| is_selected(package));
        Ok(Settings {
            shared: read("workspace", &metadata.workspace_metadata, manifest.into())?,
            packages: packages
                .map(|it| read("package", &it.metadata, it.manifest_path.clone().into()))
                .collect::<Result<_>>()?,
            is_under_review: false,
        })
    }

    /// Those in the `named` file, or else in the one that the current directory may hold.
    pub fn of_file(named: Option<&Path>) -> Result<Settings> {
        let path = named.unwrap_or(Path::new(FILE_NAME));
        let path = std::path::absolute(path).cannot("read", path)?;
        if named.is_none() && !path.exists() {
            return Ok(Settings::default());
        }
        let text = files::read_text(&path).cannot("read", &path)?;
        let values: Value = toml::from_str(&text).cannot("parse", &path)?;
        let shared = Table::read(Some(&values), &path).cannot("use", &path)?;
        Ok(Settings { shared, ..Settings::default() })
    }

    /// A crate that is being reviewed has no say in what its reviewer sees.
    pub fn put_under_review(&mut self) {
        self.is_under_review = true;
        for table in [&mut self.shared].into_iter().chain(&mut self.packages) {
            (table.levels, table.exclude) = Default::default();
        }
    }

    pub fn is_under_review(&self) -> bool {
        self.is_under_review
    }

    /// A package's side file for a C file replaces the workspace's.
    pub fn side_files(&self) -> Vec<SideFile> {
        let mut files: Vec<SideFile> = Vec::new();
        for file in self.tables().flat_map(|table| &table.contracts) {
            files.retain(|earlier| normalised(&earlier.unit) != normalised(&file.unit));
            files.push(file.clone());
        }
        files
    }

    /// Each `functions` table, with the file that holds it. The workspace's comes first.
    pub fn functions(&self) -> impl Iterator<Item = (&Path, &Value)> {
        self.tables().filter_map(|table| Some((&*table.file, table.functions.as_ref()?)))
    }

    /// In percent. Packages are checked together, so the largest of theirs counts.
    pub fn budget(&self) -> Option<NonZeroU32> {
        let usual = NonZeroU32::new(100);
        let budgets = self.packages.iter().map(|it| it.budget.or(self.shared.budget).or(usual));
        budgets.max().unwrap_or(self.shared.budget)
    }

    /// What is set for the code in `file`. A later entry overrides an earlier one.
    pub fn levels(&self, file: &Path) -> impl DoubleEndedIterator<Item = &(Lint, Level)> {
        // A file in no package's folder, such as generated code, can still be the only package's.
        let holders = self.packages.iter().filter(|table| file.starts_with(table.folder()));
        let only = self.packages.first().filter(|_| self.packages.len() == 1);
        let package = holders.max_by_key(|table| table.folder().components().count()).or(only);
        self.shared.levels.iter().chain(package.into_iter().flat_map(|table| &table.levels))
    }

    pub fn excludes(&self, file: &Path) -> bool {
        let options = glob::MatchOptions { require_literal_separator: true, ..Default::default() };
        self.tables().flat_map(|table| &table.exclude).any(|pattern| {
            normalised(file).ancestors().any(|path| pattern.matches_path_with(path, options))
        })
    }

    fn tables(&self) -> impl Iterator<Item = &Table> {
        [&self.shared].into_iter().chain(&self.packages)
    }
}

/// Without `.` and `..`.
pub fn normalised(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if result.file_name().is_some() => _ = result.pop(),
            component => result.push(component),
        }
    }
    result
}
