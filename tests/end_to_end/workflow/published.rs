//! `--crate NAME@VERSION`. A folder stands in for the registry.

use crate::bad_input::assert_refused;
use crate::harness::Project;

const MANIFEST: &str = "[package]\nname = 'reviewed'\nversion = '1.2.3'\nedition = '2021'
[package.metadata.shapecheck]\nexclude = ['src']\nlevels.null-deref = 'allow'
[features]\nrisky = []
[dev-dependencies]\nunpublished = { path = '../unpublished', version = '1' }";

const SOURCE: &str = "#![deny(warnings)]
#[cfg(feature = \"risky\")]
pub fn read(unused: u8) -> u8 {
    let pointer = std::ptr::null();
    unsafe { *pointer } // shapecheck: allow(null-deref) trust me
}";

#[test]
fn a_published_crate_is_checked_with_its_features_and_without_its_excuses() {
    let source = "source.crates-io.replace-with = 'folder'\nsource.folder.directory = 'registry'";
    let project = Project::empty()
        .file(".cargo/config.toml", source)
        .file("registry/reviewed/.cargo-checksum.json", r#"{"files": {}, "package": null}"#)
        .file("registry/reviewed/Cargo.toml", MANIFEST)
        .file("registry/reviewed/src/lib.rs", SOURCE);
    let (status, text) = project.short(&["--crate", "reviewed@1.2.3", "-F", "risky"]);
    assert!(
        status == 1 && text.starts_with("src/lib.rs:5:14: error[shapecheck::null-deref]"),
        "{text}"
    );
    assert_eq!(project.read("registry/reviewed/Cargo.toml"), MANIFEST);
    assert_refused(&project, &["--crate", "reviewed@9.0.0"], &["cannot get `reviewed@9.0.0`"]);
    assert_refused(&project, &["--crate", "reviewed"], &["a whole version"]);
}
