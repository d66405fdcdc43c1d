//! The parsers of MIR, HIR and IR text neither panic nor hang on damaged input.
//!
//! Each round damages real text all over, by its own seed. `SHAPECHECK_ROUNDS=5000` runs for longer.

use std::path::Path;
use std::process::Command;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use fastrand::Rng;
use shapecheck_driver::store::Store;
use shapecheck_driver::{Invocation, Options};
use shapecheck_dump::{FORMAT, sealed};
use shapecheck_ir::{Program, Target};

const TARGET: Target = Target { pointer_size: 8 };
const PIECES: &[&str] = &[
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "<",
    ">",
    "\"",
    "'",
    "\\",
    ",",
    ":",
    "::",
    "#",
    "-",
    "é",
    "\n",
    " ",
    "0",
    "_0",
    "_99999",
    "bb99999",
    "340282366920938463463374607431768211456",
    "18446744073709551615",
];

/// Damages about one line in `rarity`.
fn damage(text: &str, rarity: u32, random: &mut Rng) -> String {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let mut damaged = String::new();
    for &line in &lines {
        if random.u32(..rarity) != 0 {
            damaged += line;
            continue;
        }
        let mut cut = |line: &str| line.floor_char_boundary(random.usize(..=line.len()));
        let (start, end) = (cut(line), cut(line));
        let (start, end) = (start.min(end), start.max(end));
        let (other, piece) = (*random.choice(&lines).unwrap(), *random.choice(PIECES).unwrap());
        let (before, middle, after) = (&line[..start], &line[start..end], &line[end..]);
        damaged += &match random.u8(..7) {
            0 => String::new(),
            1 => other.to_owned(),
            2 => format!("{before}{after}"),
            3 => format!("{before}{piece}{middle}{after}"),
            4 => format!("{before}{}{after}", middle.repeat(random.usize(2..200))),
            5 => format!("{before}{}", &other[other.floor_char_boundary(end)..]),
            _ => line.replacen(|letter: char| letter.is_ascii_digit(), piece, 1),
        };
    }
    damaged
}

/// Runs `round` for each seed, on a thread that is given up if a round does not end.
fn for_each_seed(usual: u64, round: impl Fn(&mut Rng) + Send + 'static) {
    let rounds = std::env::var("SHAPECHECK_ROUNDS").map_or(usual, |count| count.parse().unwrap());
    let (sender, receiver) = channel();
    let work = move || {
        for seed in 0..rounds {
            round(&mut Rng::with_seed(seed));
            sender.send(()).unwrap();
        }
    };
    std::thread::Builder::new().stack_size(256 << 20).spawn(work).unwrap();
    for seed in 0..rounds {
        match receiver.recv_timeout(Duration::from_secs(120)) {
            Ok(()) => {}
            Err(RecvTimeoutError::Timeout) => panic!("seed {seed} hangs"),
            Err(RecvTimeoutError::Disconnected) => panic!("seed {seed} panics"),
        }
    }
}

fn library(folder: &Path, source: &str) -> Invocation {
    std::fs::write(folder.join("lib.rs"), source).unwrap();
    let args = ["--crate-name=input", "--crate-type=lib", "--edition=2021", "lib.rs"];
    let args = args.map(String::from).into();
    let (rustc, cwd) = ("rustc".into(), folder.into());
    Invocation { rustc, args, cwd, selected: true, ..Invocation::default() }
}

#[test]
fn items_and_bodies() {
    let folder = tempfile::tempdir().unwrap();
    let invocations = [library(folder.path(), include_str!("programs/language.rs"))];
    let scratch = folder.path().join("scratch");
    let open = move |scratch: &Path| {
        Store::new(&invocations, shapecheck_driver::lowering::MODELS, scratch, TARGET)
            .ok()
            .flatten()
    };
    open(&scratch).unwrap();
    let mut files = scratch.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let file = files.find(|path| path.extension().is_some_and(|it| it == "dump")).unwrap();
    let dump = sealed::read(&file, FORMAT).unwrap();

    for_each_seed(12, move |random| {
        // Sealing the damaged sections makes them pass for what rustc printed.
        let is_items_turn = random.bool();
        let section = |text: &str| match text.split_once('\n') {
            Some((name @ ("items" | "attributes"), rest)) if is_items_turn => {
                format!("{name}\n{}", damage(rest, 400, random))
            }
            Some((name, rest)) if name.starts_with("body ") || name == "constants" => {
                format!("{name}\n{}", damage(rest, 8, random))
            }
            _ => text.to_owned(),
        };
        let damaged = dump.split('\u{1e}').map(section).collect::<Vec<_>>().join("\u{1e}");
        sealed::write(&file, FORMAT, &damaged).unwrap();
        let store = open(&scratch).unwrap();
        for def in store.items(store.selected()[0]) {
            store.item(def);
            _ = store.body(def);
        }
        assert!(sealed::read(&file, FORMAT).unwrap() == damaged, "the damage was not read");
    });
}

#[test]
fn what_rustc_prints_of_the_hir() {
    let folder = tempfile::tempdir().unwrap();
    let source = "#[repr(C, align(8))] pub struct A([u8; 2]);
        extern \"C\" { #[link_name = \"g\"] fn f(); }
        impl Drop for A { fn drop(&mut self) { unsafe { f() } } }";
    std::fs::write(folder.path().join("lib.rs"), source).unwrap();
    let [tree, pretty] = ["-Zunpretty=hir-tree", "-Zunpretty=hir,identified"].map(|flag| {
        let mut rustc = Command::new("rustc");
        rustc.args([flag, "--crate-type=lib", "lib.rs"]).env("RUSTC_BOOTSTRAP", "1");
        String::from_utf8(rustc.current_dir(folder.path()).output().unwrap().stdout).unwrap()
    });
    assert!(shapecheck_dump::attributes::extract(&pretty).contains("struct\tA"));
    for_each_seed(300, move |random| {
        shapecheck_dump::items::compact(damage(&tree, 20, random).as_bytes()).unwrap();
        shapecheck_dump::attributes::extract(&damage(&pretty, 4, random));
    });
}

#[test]
fn the_ir_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let source = "static NAME: &str = \"ab\";
        pub fn f(index: usize) -> u8 { unsafe { *Box::new(*NAME.as_ptr().add(index % 2)) } }";
    let invocation = library(folder.path(), source);
    let mut program = Program::new(TARGET);
    let _parts =
        shapecheck_driver::lower(&[invocation], folder.path(), Options::default(), &mut program);
    shapecheck_interp::prepare(&mut program);
    let text = program.to_string();
    shapecheck_ir::parse(&text).unwrap();
    let lines = text.lines().count() as u32;
    for_each_seed(300, move |random| {
        // The parser stops at its first error.
        if let Ok(program) = shapecheck_ir::parse(&damage(&text, lines / 2, random)) {
            _ = shapecheck_ir::verify(&program);
        }
    });
}
