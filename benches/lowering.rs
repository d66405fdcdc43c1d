//! Lowers widely used crates that have unsafe code, and prints how many of their bodies were read and
//! lowered, and what most often was not. An argument picks the crates whose names contain it;
//! `sys` picks the C libraries instead, and counts their C.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use shapecheck_driver::model::{Body, StatementKind, TerminatorKind, TyKind};
use shapecheck_driver::store::Store;
use shapecheck_driver::{Invocation, lowering};
use shapecheck_ir::{Language, Program, Target, Terminator};

/// Each is `NAME@VERSION`, and then any features after a `+` each.
const CRATES: &str = "
    ahash@0.8 anyhow@1 arc-swap@1 arrayvec@0.7 atomic-waker@1 bumpalo@3 bytemuck@1 byteorder@1 bytes@1
    compact_str@0.9 concurrent-queue@2 crossbeam-channel@0.5 crossbeam-deque@0.8 crossbeam-epoch@0.9
    crossbeam-queue@0.3 crossbeam-utils@0.8 dashmap@6 event-listener@5 fixedbitset@0.5
    futures-channel@0.3 futures-task@0.3 generic-array@0.14 hashbrown@0.15 hashlink@0.10 heapless@0.8
    httparse@1 indexmap@2 itoa@1 linked-hash-map@0.5 lock_api@0.4 log@0.4 lru@0.12 memchr@2 once_cell@1
    parking_lot@0.12 parking_lot_core@0.9 ryu@1 scopeguard@1 semver@1 sharded-slab@0.1 slab@0.4
    slotmap@1 smallvec@1 smol_str@0.2 spin@0.9 thin-vec@0.2 thread_local@1 tokio@1+rt+sync triomphe@0.1
    typed-arena@2";

const C_LIBRARIES: &str =
    "libz-sys@1.1.33+static mlua-sys@0.14.0+lua54+vendored libsqlite3-sys@0.41.0+bundled";

const TIME_LIMIT: Duration = Duration::from_secs(90);

/// Words of the reasons that name a missing model, or a limit of the obligations, and no form of MIR.
const BEYOND_THE_BODY: [&str; 6] =
    ["no model", "no body", "its model", "returns a borrow", "may use its", "may return any"];

/// Words of the ends that lowering gives to paths on which C has no meaning.
const GUARDS: [&str; 2] = ["a return from a `noreturn`", "is no label of its function"];

#[derive(Default)]
struct Counts {
    bodies: usize,
    parsed: usize,
    /// The functions that some root reaches.
    reached: usize,
    lowered: usize,
    /// Those in which nothing at all is unsupported.
    modelled: usize,
}

fn main() -> ExitCode {
    let filter = std::env::args().skip(1).find(|it| !it.starts_with('-')).unwrap_or_default();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("lowering");
    let crates = if filter == "sys" { C_LIBRARIES } else { CRATES };
    write_package(&folder, crates);
    let (mut total, mut reasons, mut crashes) = (Counts::default(), BTreeMap::new(), 0);
    println!(
        "| Crate | Bodies | Parsed | Reached | Lowered | With every model |\n|---|---|---|---|---|---|"
    );
    let packages = crates.split_whitespace().filter_map(|entry| entry.split('+').next());
    for package in packages.filter(|package| package.contains(&filter)) {
        let mut seen = BTreeSet::new();
        match measure(&folder, package, &mut seen) {
            Ok(counts) => {
                print_row(package, &counts);
                total.bodies += counts.bodies;
                total.parsed += counts.parsed;
                total.reached += counts.reached;
                total.lowered += counts.lowered;
                total.modelled += counts.modelled;
            }
            Err(cause) => {
                crashes += 1;
                println!("| {package} | {} |", cause.trim());
            }
        }
        seen.into_iter().for_each(|reason| *reasons.entry(reason).or_insert(0) += 1);
    }
    print_row("all", &total);
    let mut reasons: Vec<(String, u32)> = reasons.into_iter().collect();
    reasons.sort_by_key(|&(_, crates)| std::cmp::Reverse(crates));
    println!("\n| Crates | Unsupported |\n|---|---|");
    reasons.iter().take(200).for_each(|(reason, crates)| println!("| {crates} | {reason} |"));
    ExitCode::from(u8::from(crashes > 0))
}

fn print_row(name: &str, Counts { bodies, parsed, reached, lowered, modelled }: &Counts) {
    println!("| {name} | {bodies} | {parsed} | {reached} | {lowered} | {modelled} |");
}

fn write_package(folder: &Path, crates: &str) {
    let mut manifest =
        "[package]\nname = \"all\"\nedition = \"2021\"\n[workspace]\n[dependencies]\n".to_owned();
    for entry in crates.split_whitespace() {
        let (name, rest) = entry.split_once('@').unwrap();
        let mut parts = rest.split('+');
        let (version, features) = (parts.next().unwrap(), parts.collect::<Vec<_>>());
        manifest += &format!("{name} = {{ version = \"{version}\", features = {features:?} }}\n");
    }
    std::fs::create_dir_all(folder.join("src")).unwrap();
    std::fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    std::fs::write(folder.join("src/lib.rs"), "").unwrap();
}

fn measure(folder: &Path, package: &str, reasons: &mut BTreeSet<String>) -> Result<Counts, String> {
    let program = shapecheck_ir::parse(&lower(folder, package).map_err(|it| it.to_string())?);
    let program = program.map_err(|error| error.to_string())?;
    shapecheck_ir::verify(&program).map_err(|error| error.to_string())?;
    let mut counts = Counts::default();
    if C_LIBRARIES.contains(package) {
        count_lowered(&program, Language::C, &mut counts, reasons);
        for function in
            program.source_functions.values().filter(|it| it.language == Language::C && it.checked)
        {
            counts.bodies += 1;
            counts.parsed += usize::from(function.gap.is_none());
            reasons.extend(function.gap.iter().map(|gap| format!("not parsed: {gap}")));
        }
        return Ok(counts);
    }
    count_lowered(&program, Language::Rust, &mut counts, reasons);
    count_parsed(&folder.join("target/shapecheck"), package, program.target, &mut counts, reasons)?;
    Ok(counts)
}

/// The text of the package's IR.
fn lower(folder: &Path, package: &str) -> io::Result<String> {
    let (output, errors) = (folder.join("output.ir"), folder.join("errors.txt"));
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-shapecheck"));
    command.args(["shapecheck", "--emit=raw-ir", "--target-dir=target", "-p", package]);
    command.current_dir(folder).stdout(File::create(&output)?).stderr(File::create(&errors)?);
    let (mut child, start) = (command.spawn()?, Instant::now());
    loop {
        match child.try_wait()? {
            Some(status) if status.success() => return std::fs::read_to_string(output),
            Some(_) => return Err(io::Error::other(std::fs::read_to_string(errors)?)),
            None if start.elapsed() > TIME_LIMIT => {
                child.kill().and_then(|()| child.wait())?;
                return Err(io::ErrorKind::TimedOut.into());
            }
            None => std::thread::sleep(Duration::from_millis(50)),
        }
    }
}

fn count_lowered(
    program: &Program,
    language: Language,
    counts: &mut Counts,
    reasons: &mut BTreeSet<String>,
) {
    let mut by_source = BTreeMap::<_, Vec<&str>>::new();
    for function in program.functions.values() {
        let (Some(source), Some(body)) = (function.source, &function.body) else { continue };
        if program.source_functions[source].language != language {
            continue;
        }
        let (mut seen, mut pending) = (BTreeSet::new(), vec![body.entry()]);
        let found = by_source.entry(source).or_default();
        while let Some(block) = pending.pop() {
            match &body.blocks[block].terminator {
                _ if !seen.insert(block) => {}
                Terminator::Unsupported(reason) if GUARDS.iter().any(|it| reason.contains(it)) => {}
                Terminator::Unsupported(reason) => found.push(reason),
                other => pending.extend(other.successors()),
            }
        }
    }
    for found in by_source.values() {
        let is_beyond = |reason: &&str| BEYOND_THE_BODY.iter().any(|words| reason.contains(words));
        counts.reached += 1;
        counts.lowered += usize::from(found.iter().all(is_beyond));
        counts.modelled += usize::from(found.is_empty());
        reasons.extend(found.iter().map(|reason| without_arguments(reason)));
    }
}

/// Reads each body again, from the commands and dumps that the run has left.
fn count_parsed(
    ours: &Path,
    package: &str,
    target: Target,
    counts: &mut Counts,
    reasons: &mut BTreeSet<String>,
) -> Result<(), String> {
    let pattern = ours.join("*/debug/deps/*.shapecheck.json");
    let records: Vec<PathBuf> = glob::glob(&pattern.to_string_lossy()).unwrap().flatten().collect();
    let read = |path| serde_json::from_slice::<Invocation>(&std::fs::read(path).ok()?).ok();
    let mut invocations: Vec<_> = records.iter().filter_map(read).collect();
    let prefix = package.replace('@', "-");
    let is_wanted = |it: &&mut Invocation| {
        it.cwd.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&prefix))
            && it.args.iter().any(|arg| arg == "--emit=dep-info,metadata")
    };
    invocations.iter_mut().find(is_wanted).ok_or("its command is not recorded")?.selected = true;
    let store = Store::new(&invocations, lowering::MODELS, &ours.join("dumps"), target);
    let store = store.map_err(|error| error.to_string())?.ok_or("it is no library")?;
    for def in store.items(store.selected()[0]) {
        if store.item(def).as_function().is_some_and(|function| function.has_body) {
            let unread =
                store.body(def).map_or_else(|it| Some(it.to_string()), |it| unread_part(&it));
            counts.bodies += 1;
            counts.parsed += usize::from(unread.is_none());
            reasons.extend(unread.map(|reason| format!("not parsed: {reason}")));
        }
    }
    Ok(())
}

fn unread_part(body: &Body) -> Option<String> {
    let mut unread = None;
    for block in &body.blocks {
        for statement in &block.statements {
            if let StatementKind::Unknown(reason) = &statement.kind {
                unread = Some(reason.to_string());
            }
        }
        if let TerminatorKind::Unknown(reason) = &block.terminator.kind {
            unread = Some(reason.to_string());
        }
    }
    for local in &body.locals {
        local.ty.walk(&mut |part| {
            if let TyKind::Unknown(reason) = part.kind() {
                unread = Some(reason.to_string());
            }
        });
    }
    unread
}

/// Leaves out type arguments, so that the uses of one function count together.
fn without_arguments(reason: &str) -> String {
    let (mut kept, mut depth, mut previous) = (String::new(), 0, ' ');
    for letter in reason.chars() {
        match letter {
            '<' if depth > 0 || previous == ':' || previous.is_alphanumeric() => depth += 1,
            '>' if depth > 0 && previous != '-' => depth -= 1,
            _ if depth == 0 => kept.push(letter),
            _ => {}
        }
        previous = letter;
    }
    kept
}
