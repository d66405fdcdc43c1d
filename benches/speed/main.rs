//! Measures the tool side by side with gcc, clippy and `cargo check`, and prints the table of speed
//! in `docs/benchmarks.md`.
//!
//! `cargo bench --bench speed -- [PART]...` runs the parts that are named, or else all. `SVCOMP_TASKS`
//! names a file with the path of one SV-COMP task on each line.

mod crates;
mod measure;
mod programs;
mod scaling;
#[path = "../../tests/support/twins.rs"]
mod twins;
#[path = "../../tests/support/vendored.rs"]
mod vendored;

use std::path::Path;

type Part = (&'static str, fn(&Path));

const PARTS: [Part; 6] = [
    ("programs", programs::against_gcc),
    ("crates", crates::against_clippy),
    ("safe", crates::without_unsafe_code),
    ("scaling", scaling::by_size),
    ("threads", |folder| {
        crates::by_threads(folder);
        scaling::by_threads(folder)
    }),
    ("memory", crates::peak_memory),
];

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    if let Some(unknown) = wanted.iter().find(|name| PARTS.iter().all(|part| part.0 != *name)) {
        panic!("`{unknown}` is none of the parts {:?}", PARTS.map(|part| part.0));
    }
    println!("| Measure | shapecheck | Against | Ratio | Target |\n|---|---|---|---|---|");
    for (name, part) in PARTS {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("speed").join(name);
            measure::remove(&folder);
            std::fs::create_dir_all(&folder).expect("the target folder can be written");
            part(&folder);
        }
    }
}
