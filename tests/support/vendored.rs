//! Headers of published C libraries, which some test programs include. They come with the sources
//! of dev-dependencies that are never built, so nobody has to install them.

use std::ffi::{OsStr, OsString};
use std::sync::LazyLock;

use cargo_metadata::MetadataCommand;

/// Each package, and its folder that has BSD's `tree.h` or uthash's `utlist.h`.
const FOLDERS: [(&str, &str); 2] =
    [("libevent-sys", "libevent/WIN32-Code"), ("libmosquitto-sys", "mosquitto/deps")];

/// The value of `C_INCLUDE_PATH` with which the compiler finds them, as system headers.
pub fn include_path() -> &'static OsStr {
    static PATH: LazyLock<OsString> = LazyLock::new(|| {
        let metadata = MetadataCommand::new().current_dir(env!("CARGO_MANIFEST_DIR")).exec();
        let packages = metadata.expect("cargo can fetch the dev-dependencies").packages;
        let folders = FOLDERS.map(|(name, folder)| {
            let package = packages.iter().find(|package| package.name == name);
            package.expect("it is a dev-dependency").manifest_path.with_file_name(folder)
        });
        std::env::join_paths(folders).expect("cargo's home has no separator in its path")
    });
    &PATH
}
