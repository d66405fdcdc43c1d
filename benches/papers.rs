//! Measures the programs of `tests/programs/papers` with each technique switched off in turn, and
//! prints the tables of `docs/benchmarks.md`. An argument picks the programs whose paths contain it.

#[path = "../tests/support/twins.rs"]
mod twins;
#[path = "../tests/support/vendored.rs"]
mod vendored;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

const SWITCHES: &[&str] =
    &["", "--without=clumping", "--without=guided-join", "--without=decomposition"];
/// Each folder, and the flags that it is measured with.
const TABLES: [(&str, &[&str]); 3] =
    [("li", SWITCHES), ("manevich", SWITCHES), ("graphs", &["", "--set-domain=bdd"])];
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// A run that takes less is repeated, and the least time counts.
const SHORT_SECONDS: f64 = 1.0;

struct Measurement {
    is_proved: bool,
    disjuncts: u64,
    seconds: f64,
}

fn main() {
    let filter =
        std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let papers = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs/papers");
    for (folder, flags) in TABLES {
        println!("\n| `{folder}` |{} |", flags.join(" | "));
        for (path, defines) in programs(&papers.join(folder)) {
            if !path.to_string_lossy().contains(&filter) {
                continue;
            }
            let cell = |flag: &&str| match fastest(|| measure(&papers, &path, &defines, flag)) {
                Measurement { is_proved: true, disjuncts, seconds } => {
                    format!("{seconds:.2} ({disjuncts})")
                }
                Measurement { is_proved: false, .. } => "-".to_owned(),
            };
            let name =
                format!("{} {}", path.file_stem().unwrap_or_default().display(), defines.join(" "));
            println!(
                "| `{}` | {} |",
                name.trim(),
                flags.iter().map(cell).collect::<Vec<_>>().join(" | ")
            );
        }
    }
}

/// Each C file, with the macros of each size that it is measured at.
fn programs(folder: &Path) -> Vec<(PathBuf, Vec<String>)> {
    let files = folder.read_dir().expect("the folder exists");
    let mut paths: Vec<PathBuf> = files.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
    paths.sort();
    let sizes = |path: &Path| -> &[&str] {
        match path.file_stem().and_then(|stem| stem.to_str()) {
            Some("sequence") => &[
                "AVL INSERTIONS=1",
                "AVL INSERTIONS=32",
                "RED_BLACK INSERTIONS=1",
                "RED_BLACK INSERTIONS=32",
            ],
            Some("enqueue_events") => &["QUEUES=2", "QUEUES=5", "QUEUES=10", "QUEUES=50"],
            _ => &[""],
        }
    };
    let defines =
        |size: &str| size.split_whitespace().map(|define| format!("-D{define}")).collect();
    paths
        .iter()
        .flat_map(|path| sizes(path).iter().map(|size| (path.clone(), defines(size))))
        .collect()
}

fn fastest(measure: impl Fn() -> Measurement) -> Measurement {
    let first = measure();
    let repeats = if first.is_proved && first.seconds < SHORT_SECONDS { 2 } else { 0 };
    (0..repeats)
        .map(|_| measure())
        .fold(first, |best, next| if next.seconds < best.seconds { next } else { best })
}

/// Checks the mended twin of the program at `path`.
fn measure(papers: &Path, path: &Path, defines: &[String], flag: &str) -> Measurement {
    let [_, source] = twins::twins(&std::fs::read_to_string(path).expect("the program is text"));
    let mended =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mended-{}.c", std::process::id()));
    std::fs::write(&mended, source).expect("the target folder can be written");

    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-shapecheck"));
    command.arg("c").arg(&mended).args(["--stats", "-D", "unproved"]);
    command.args((!flag.is_empty()).then_some(flag));
    command.arg("--").args(defines).arg("-I").arg(papers).arg("-I").arg(path.with_file_name(""));
    command.env("C_INCLUDE_PATH", vendored::include_path());
    let log = mended.with_extension("log");
    let start = Instant::now();
    let mut child = command
        .stderr(File::create(&log).expect("the target folder can be written"))
        .spawn()
        .expect("the command was built");
    while child.try_wait().is_ok_and(|status| status.is_none()) && start.elapsed() < TIME_LIMIT {
        std::thread::sleep(Duration::from_millis(1));
    }
    let seconds = start.elapsed().as_secs_f64();
    let _ = child.kill();
    let status = child.wait().expect("the command was started");
    let stderr = std::fs::read_to_string(&log).unwrap_or_default();
    assert!(status.code() < Some(2), "{stderr}");
    let disjuncts =
        stderr.split_whitespace().find_map(|word| word.strip_prefix("disjuncts=")?.parse().ok());
    Measurement { is_proved: status.success(), disjuncts: disjuncts.unwrap_or(0), seconds }
}
