//! What one check leaves for the next, in our own part of the target directory.
//!
//! Every entry is sealed with a hash of its key and its contents. One that is damaged, or that
//! another build of the tool wrote, is never used, and is written anew.

mod roots;
mod unchanged;

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;
use shapecheck_driver::{digest, file_digest, sealed};

pub use self::roots::Roots;
pub use self::unchanged::Unchanged;
use crate::files;

/// An entry that has not been used for this long is deleted.
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub struct Cache {
    pub folder: PathBuf,
}

impl Cache {
    fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let path = self.path(key);
        let value = unseal(key, &std::fs::read_to_string(&path).ok()?)?;
        _ = std::fs::File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(value)
    }

    /// A cache that cannot be written only costs time.
    fn put(&self, key: &str, value: &impl Serialize) {
        if let Some(text) = seal(key, value) {
            _ = files::create_folder(&self.folder)
                .and_then(|()| files::write(&self.path(key), text));
        }
    }

    fn path(&self, key: &str) -> PathBuf {
        self.folder.join(digest([key])).with_extension("entry")
    }

    pub fn delete_old_entries(&self) {
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            let age =
                entry.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
            if age > Some(LIFETIME) && entry.path().extension().is_some_and(|it| it == "entry") {
                _ = std::fs::remove_file(entry.path());
            }
        }
    }
}

pub fn seal(key: &str, value: &impl Serialize) -> Option<String> {
    Some(sealed::seal(key, &serde_json::to_string(value).ok()?))
}

pub fn unseal<T: DeserializeOwned>(key: &str, text: &str) -> Option<T> {
    serde_json::from_str(sealed::unseal(key, text)?).ok()
}

/// Stands for this executable.
fn own_digest() -> Option<&'static str> {
    static DIGEST: LazyLock<Option<String>> =
        LazyLock::new(|| file_digest(&std::env::current_exe().ok()?));
    DIGEST.as_deref()
}
