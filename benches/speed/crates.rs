//! Published crates, against clippy and `cargo check`.

use std::path::{Path, PathBuf};

use crate::measure::{Target, command, in_turns, print_row, remove, run, shapecheck, write};

/// Each with the file and the start of a function that is edited.
const EDITED: [(&str, &str, &str); 3] = [
    ("linked-list@0.2.0", "src/lib.rs", "pub fn push_front("),
    ("lru@0.19.2", "src/lib.rs", "pub fn pop_lru("),
    ("hashlink@0.12.3", "src/linked_hash_map.rs", "pub fn pop_front("),
];
/// One with no dependency, and one with some.
const SAFE: [&str; 2] = ["strsim@0.11.1", "textwrap@0.16.2"];
const MANY_ROOTS: &str = "libtess2-sys@0.1.0";
const LARGE: &str = "lru@0.19.2 hashlink@0.12.3 linked-list@0.2.0 intrusive-collections@0.10.3
    cordyceps@0.3.5 event-listener@5.4.2 skiplist@1.1.1 splay@0.1.8 bumpalo@3.20.4
    libtess2-sys@0.1.0 libcmark-sys@0.1.0";

pub fn against_clippy(folder: &Path) {
    for (package, file, function) in EDITED {
        let folder = &copy_of(folder, package);
        let compare = |when: &str, other: &str, most: f64, before_turn: &mut dyn FnMut()| {
            let commands = [shapecheck(folder, &[]), command("cargo", folder, &[other])];
            let seconds = in_turns(commands, before_turn).map(|cost| cost.seconds);
            let name = format!("`{package}`, {when}, against `cargo {other}`");
            print_row(&name, seconds, "s", Target::AtMost(most));
        };
        compare("cold", "clippy", 3.0, &mut || remove(&folder.join("target")));
        let mut edits = 0;
        compare("one function edited", "clippy", 2.0, &mut || {
            edits += 1;
            edit(&folder.join(file), function, edits);
        });
        run(&mut command("cargo", folder, &["check"]));
        compare("unchanged", "check", 3.0, &mut || {});
    }
}

pub fn without_unsafe_code(folder: &Path) {
    for package in SAFE {
        let folder = &copy_of(folder, package);
        let commands = [shapecheck(folder, &[]), command("cargo", folder, &["check"])];
        let costs = in_turns(commands, || remove(&folder.join("target")));
        let name = format!("`{package}`, which is safe, cold, against `cargo check`");
        print_row(&name, costs.map(|cost| cost.seconds), "s", Target::AtMost(1.2));
    }
}

pub fn peak_memory(folder: &Path) {
    let peak = |package| {
        let folder = user_of(folder, package);
        (run(&mut shapecheck(&folder, &["-p", package])).megabytes, package)
    };
    let peaks = LARGE.split_whitespace().map(peak);
    let (megabytes, package) = peaks.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are some");
    let name = format!("Most memory on a published crate, `{package}`");
    print_row(&name, [megabytes, 1000.0], "MB", Target::AtMost(1.0));
}

pub fn by_threads(folder: &Path) {
    let folder = user_of(folder, MANY_ROOTS);
    run(&mut shapecheck(&folder, &["-p", MANY_ROOTS, "--emit=ir"]));
    let commands =
        ["-j1", "-j2"].map(|jobs| shapecheck(&folder, &["-p", MANY_ROOTS, "--no-cache", jobs]));
    let seconds = in_turns(commands, || {}).map(|cost| cost.seconds);
    print_row(
        &format!("`{MANY_ROOTS}` on one thread, against two"),
        seconds,
        "s",
        Target::AtLeast(1.6),
    );
}

/// Adds a statement that changes the function's code, so that no cache knows it.
fn edit(path: &Path, function: &str, number: u32) {
    let mut text = std::fs::read_to_string(path).expect("the source is text");
    let start = text.find(function).expect("the function is in the file");
    let body = start + text[start..].find('{').expect("the function has a body") + 1;
    text.insert_str(body, &format!("\nassert!(self.len() != usize::MAX - {number});"));
    write(path, &text);
}

/// A package that depends on this one, which is then downloaded.
fn user_of(folder: &Path, package: &str) -> PathBuf {
    let (name, version) = package.split_once('@').expect("a package has a version");
    let folder = folder.join(format!("user-of-{name}"));
    let head = "[package]\nname = \"user\"\nedition = \"2021\"\n[workspace]\n[dependencies]";
    write(&folder.join("Cargo.toml"), &format!("{head}\n{name} = \"={version}\"\n"));
    write(&folder.join("src/lib.rs"), "");
    run(&mut command("cargo", &folder, &["fetch"]));
    folder
}

/// The package's source as a workspace, as its authors have it.
fn copy_of(folder: &Path, package: &str) -> PathBuf {
    let user = user_of(folder, package);
    let metadata = cargo_metadata::MetadataCommand::new().current_dir(&user).exec();
    let packages = metadata.expect("the package was downloaded").packages;
    let original = packages.iter().find(|it| format!("{}@{}", it.name, it.version) == package);
    let source = original.expect("it is a dependency").manifest_path.with_file_name("");
    let copy = folder.join(package);
    let files = glob::glob(&format!("{}/**/*", glob::Pattern::escape(source.as_str())));
    for path in files.expect("the pattern is valid").flatten() {
        let Ok(text) = std::fs::read_to_string(&path) else { continue };
        let name = path.strip_prefix(&source).expect("it was found there");
        let end = if name == "Cargo.toml" { "\n[workspace]\n" } else { "" };
        write(&copy.join(name), &(text + end));
    }
    run(&mut command("cargo", &copy, &["fetch"]));
    copy
}
