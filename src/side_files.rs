//! Side files: checkers and contracts for C that must not be edited.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use shapecheck_c_frontend::CompileCommand;

use crate::error::{Context, Error, Result};

#[derive(Clone, Debug)]
pub struct SideFile {
    /// The C file that it is for.
    pub unit: PathBuf,
    pub path: PathBuf,
}

impl SideFile {
    pub fn relative_to(&self, folder: &Path) -> SideFile {
        SideFile { unit: folder.join(&self.unit), path: folder.join(&self.path) }
    }

    /// Adds it to each command that compiles its C file, and says whether there is one.
    pub fn attach<'a>(
        &self,
        commands: impl IntoIterator<Item = &'a mut CompileCommand>,
    ) -> Result<bool> {
        let unit = self.unit.canonicalize().cannot("give contracts to", &self.unit)?;
        self.path.metadata().cannot("read the side file", &self.path)?;
        let mut is_used = false;
        for command in commands {
            if command.path().canonicalize().is_ok_and(|path| path == unit) {
                if command.side_file.replace(self.path.clone()).is_some() {
                    let unit = self.unit.display();
                    return Err(Error::new(format!(
                        "`{unit}` has two side files; let one `#include` the other"
                    )));
                }
                is_used = true;
            }
        }
        Ok(is_used)
    }
}

impl FromStr for SideFile {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<SideFile, Self::Err> {
        match text.split_once('=') {
            Some((unit, path)) if !unit.is_empty() && !path.is_empty() => {
                Ok(SideFile { unit: unit.into(), path: path.into() })
            }
            _ => Err("name the C file and its side file, as in `list.c=list_contracts.c`"),
        }
    }
}
