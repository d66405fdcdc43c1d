//! The compilers that the user has chosen, by variables or in cargo's configuration files.

use std::ffi::OsString;

use cargo_config2::Config;

/// A file that cannot be read counts as empty, since cargo is about to say what is wrong with it.
pub struct Configuration(Option<Config>);

impl Configuration {
    pub fn load() -> Configuration {
        Configuration(Config::load().ok())
    }

    pub fn rustc(&self) -> OsString {
        let configured = || Some(self.0.as_ref()?.build.rustc.clone()?.into());
        std::env::var_os("RUSTC").or_else(configured).unwrap_or("rustc".into())
    }

    /// Empty if there is none.
    pub fn rustc_wrapper(&self) -> OsString {
        let configured = || Some(self.0.as_ref()?.build.rustc_wrapper.clone()?.into());
        let mut variables = ["RUSTC_WRAPPER", "CARGO_BUILD_RUSTC_WRAPPER"].into_iter();
        variables.find_map(std::env::var_os).or_else(configured).unwrap_or_default()
    }

    pub fn may_wrap_workspace(&self) -> bool {
        self.0.as_ref().is_none_or(|config| config.build.rustc_workspace_wrapper.is_some())
    }

    pub fn target(&self) -> Option<&str> {
        Some(self.0.as_ref()?.build.target.as_ref()?.first()?.triple())
    }

    /// The value that a build script would see.
    pub fn variable(&self, name: &str) -> Option<String> {
        let configured = || self.0.as_ref()?.env.get(name)?.value.to_str().map(str::to_owned);
        std::env::var(name).ok().filter(|_| !self.is_forced(name)).or_else(configured)
    }

    /// Whether the configuration overrides the environment.
    pub fn is_forced(&self, name: &str) -> bool {
        self.0.as_ref().and_then(|config| config.env.get(name)).is_some_and(|value| value.force)
    }
}
