//! A run of rustc that one thread reads and another may stop.

use std::io;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{cannot_run, cannot_write};

pub struct Running {
    child: Mutex<Child>,
    /// Takes its standard error.
    log: PathBuf,
}

impl Running {
    pub fn start(mut rustc: Command, log: PathBuf) -> Result<Running, String> {
        let errors = std::fs::File::create(&log).map_err(|error| cannot_write(&log, error))?;
        let child = rustc.stdout(Stdio::piped()).stderr(errors).spawn().map_err(cannot_run)?;
        Ok(Running { child: Mutex::new(child), log })
    }

    fn child(&self) -> MutexGuard<'_, Child> {
        self.child.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn stop(&self) {
        _ = self.child().kill();
    }

    /// Lets it run for as long as `read` takes what it prints.
    pub fn finish<T>(
        &self,
        read: impl FnOnce(&mut ChildStdout) -> io::Result<T>,
    ) -> Result<T, String> {
        let output = self.child().stdout.take().ok_or(io::ErrorKind::BrokenPipe.into());
        let result = output.and_then(|mut output| read(&mut output));
        if result.is_err() {
            self.stop();
        }
        if !self.child().wait().map_err(cannot_run)?.success() && result.is_ok() {
            let errors = std::fs::read_to_string(&self.log).unwrap_or_default();
            let first: Vec<&str> = errors.trim().lines().take(40).collect();
            return Err(format!(
                "rustc failed on it, with debug assertions on or off:\n{}",
                first.join("\n")
            ));
        }
        result.map_err(|error| format!("cannot read what rustc printed: {error}"))
    }
}
