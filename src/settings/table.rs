//! Reads one table of settings.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use glob::Pattern;
use serde_json::{Map, Value};

use super::normalised;
use crate::error::unknown;
use crate::levels::{Level, Lint};
use crate::side_files::SideFile;

const KEYS: [&str; 5] = ["budget", "contracts", "exclude", "functions", "levels"];
const LEVELS: [(&str, Level); 3] =
    [("allow", Level::Allow), ("warn", Level::Warning), ("deny", Level::Error)];

#[derive(Debug, Default)]
pub struct Table {
    /// The file that holds it. Its paths are relative to that file's folder.
    pub file: PathBuf,
    pub levels: Vec<(Lint, Level)>,
    pub budget: Option<NonZeroU32>,
    /// These match absolute paths.
    pub exclude: Vec<Pattern>,
    pub contracts: Vec<SideFile>,
    pub functions: Option<Value>,
}

impl Table {
    pub fn read(values: Option<&Value>, file: &Path) -> Result<Table, String> {
        let mut table = Table { file: file.to_owned(), ..Table::default() };
        let Some(values) = values else { return Ok(table) };
        let folder = table.folder().to_owned();
        for (key, value) in values.as_object().ok_or("it must be a table")? {
            match &**key {
                "budget" => table.budget = Some(budget(value)?),
                "contracts" => table.contracts = contracts(value, &folder)?,
                "exclude" => table.exclude = patterns(value, &folder)?,
                "functions" => {
                    entries(value, "`functions` must be a table of foreign functions")?;
                    table.functions = Some(value.clone());
                }
                "levels" => table.levels = levels(value)?,
                _ => return Err(unknown("key", key, KEYS)),
            }
        }
        Ok(table)
    }

    pub fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }
}

fn entries<'a>(value: &'a Value, complaint: &str) -> Result<&'a Map<String, Value>, String> {
    value.as_object().ok_or_else(|| complaint.to_owned())
}

fn budget(value: &Value) -> Result<NonZeroU32, String> {
    let percent = value.as_u64().and_then(|percent| NonZeroU32::new(percent.try_into().ok()?));
    percent.ok_or_else(|| format!("`budget` is {value}; give a percentage, such as 200"))
}

fn contracts(value: &Value, folder: &Path) -> Result<Vec<SideFile>, String> {
    let complaint = "`contracts` must be a table that gives each C file its side file";
    let side_file = |(unit, path): (&String, &Value)| {
        let path = path.as_str().ok_or(complaint)?;
        Ok(SideFile { unit: unit.into(), path: path.into() }.relative_to(folder))
    };
    entries(value, complaint)?.iter().map(side_file).collect()
}

fn patterns(value: &Value, folder: &Path) -> Result<Vec<Pattern>, String> {
    let complaint = "`exclude` must be a list of paths, such as [\"vendor\", \"src/*_gen.rs\"]";
    let folder = PathBuf::from(Pattern::escape(&folder.to_string_lossy()));
    let pattern = |text: &Value| {
        let text = text.as_str().filter(|text| !text.is_empty()).ok_or(complaint)?;
        Pattern::new(&normalised(&folder.join(text)).to_string_lossy())
            .map_err(|error| format!("`{text}` in `exclude` is no pattern: {}", error.msg))
    };
    value.as_array().ok_or(complaint)?.iter().map(pattern).collect()
}

fn levels(value: &Value) -> Result<Vec<(Lint, Level)>, String> {
    let setting = |(lint, level): (&String, &Value)| {
        let name = level.as_str().map_or_else(|| level.to_string(), str::to_owned);
        let known = LEVELS.iter().find(|(known, _)| *known == name);
        let (_, level) = known.ok_or_else(|| unknown("level", &name, LEVELS.map(|it| it.0)))?;
        Ok((lint.parse()?, *level))
    };
    let complaint = "`levels` must be a table, such as { unproved = \"deny\" }";
    entries(value, complaint)?.iter().map(setting).collect()
}
