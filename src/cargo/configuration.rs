//! The compilers and targets that the user has chosen: by variables, with `--config`, or in cargo's
//! configuration files.

use std::path::{Path, PathBuf};

use cargo_config2::Config;
use toml::{Table, Value};

/// What cannot be read counts as empty, since cargo is about to say what is wrong with it.
pub struct Configuration {
    /// Those of `--config`, the strongest first, each with the folder that its paths start in.
    overrides: Vec<(Table, PathBuf)>,
    files: Option<Config>,
}

impl Configuration {
    /// Each of `overrides` is a file, or a line of TOML.
    pub fn load(overrides: &[String]) -> Configuration {
        let parse = |text: &String| {
            let path = std::path::absolute(text).ok()?;
            Some(match std::fs::read_to_string(&path) {
                Ok(text) => (text.parse().ok()?, path.ancestors().nth(2).unwrap_or(&path).into()),
                Err(_) => (text.parse().ok()?, std::env::current_dir().ok()?),
            })
        };
        let overrides = overrides.iter().rev().filter_map(parse).collect();
        Configuration { overrides, files: Config::load().ok() }
    }

    pub fn rustc(&self) -> Option<PathBuf> {
        self.program("RUSTC", |config| &config.build.rustc)
    }

    pub fn rustc_wrapper(&self) -> Option<PathBuf> {
        self.program("RUSTC_WRAPPER", |config| &config.build.rustc_wrapper)
    }

    pub fn workspace_wrapper(&self) -> Option<PathBuf> {
        self.program("RUSTC_WORKSPACE_WRAPPER", |config| &config.build.rustc_workspace_wrapper)
    }

    /// The key in the table `build` is spelt after the variable. An empty value switches it off.
    fn program(
        &self,
        variable: &str,
        in_files: fn(&Config) -> &Option<PathBuf>,
    ) -> Option<PathBuf> {
        let key = variable.to_lowercase().replace('_', "-");
        let (name, folder) = match (std::env::var_os(variable), self.overridden(&["build", &key])) {
            (Some(name), _) => (PathBuf::from(name), std::env::current_dir().ok()?),
            (None, Some((name, folder))) => (name.as_str()?.into(), folder.to_owned()),
            (None, None) => (in_files(self.files.as_ref()?).clone()?, PathBuf::new()),
        };
        match name.components().count() {
            0 => None,
            // It is looked up in `PATH`.
            1 => Some(name),
            _ => Some(folder.join(name)),
        }
    }

    /// Lists of targets add up, so this may name more than cargo builds for.
    pub fn targets(&self) -> Vec<String> {
        let given =
            self.overrides.iter().filter_map(|(table, _)| table.get("build")?.get("target"));
        let given = given.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), |it| it));
        let in_files = self.files.iter().flat_map(|config| config.build.target.iter().flatten());
        given
            .filter_map(Value::as_str)
            .chain(in_files.map(|it| it.triple()))
            .map(Into::into)
            .collect()
    }

    /// The value that a build script would see.
    pub fn variable(&self, name: &str) -> Option<String> {
        let given = self.overridden(&["env", name, "value"]).or(self.overridden(&["env", name]));
        let in_files = || self.files.as_ref()?.env.get(name)?.value.to_str();
        let configured = given.and_then(|(value, _)| value.as_str()).or_else(in_files);
        std::env::var(name).ok().filter(|_| !self.is_forced(name)).or(configured.map(Into::into))
    }

    /// Whether the configuration overrides the environment.
    pub fn is_forced(&self, name: &str) -> bool {
        let given = self.overridden(&["env", name, "force"]).and_then(|(it, _)| it.as_bool());
        given.or_else(|| Some(self.files.as_ref()?.env.get(name)?.force)) == Some(true)
    }

    fn overridden(&self, key: &[&str]) -> Option<(&Value, &Path)> {
        self.overrides.iter().find_map(|(table, folder)| {
            let (first, rest) = key.split_first()?;
            let value = rest.iter().try_fold(table.get(*first)?, |value, part| value.get(part))?;
            Some((value, &**folder))
        })
    }
}
