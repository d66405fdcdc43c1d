//! The time and memory of a command, and the rows that compare them.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

/// A command is repeated this often, or until that has taken this long.
const MOST_RUNS: usize = 9;
const ENOUGH_SECONDS: f64 = 6.0;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// Of the largest process, which may be a compiler that the command starts.
    pub megabytes: f64,
}

pub enum Target {
    AtMost(f64),
    AtLeast(f64),
}

pub fn shapecheck(folder: &Path, arguments: &[&str]) -> Command {
    command(env!("CARGO_BIN_EXE_cargo-shapecheck"), folder, arguments)
}

pub fn command(program: &str, folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder).env_remove("CARGO_TARGET_DIR");
    command
}

/// Status 1 is a finding, and so no failure.
pub fn run(command: &mut Command) -> Cost {
    let log = command.get_current_dir().expect("each command has a folder").join("errors.txt");
    command.stdout(Stdio::null()).stderr(File::create(&log).expect("the folder can be written"));
    let start = Instant::now();
    let end = command.spawn().and_then(Wait4::wait4).expect("the tool is installed");
    let seconds = start.elapsed().as_secs_f64();
    let errors = std::fs::read_to_string(log).unwrap_or_default();
    assert!(matches!(end.status.code(), Some(0 | 1)), "{command:?} failed: {errors}");
    Cost { seconds, megabytes: end.rusage.maxrss as f64 / 1e6 }
}

/// The median cost of each command. They take turns, so that a slow spell of the machine hits all.
pub fn in_turns<const N: usize>(
    mut commands: [Command; N],
    mut before_turn: impl FnMut(),
) -> [Cost; N] {
    let (mut turns, start) = (Vec::new(), Instant::now());
    while turns.len() < MOST_RUNS && start.elapsed().as_secs_f64() < ENOUGH_SECONDS {
        before_turn();
        turns.push(commands.each_mut().map(run));
    }
    std::array::from_fn(|at| Cost {
        seconds: median(turns.iter().map(|turn| turn[at].seconds)),
        megabytes: median(turns.iter().map(|turn| turn[at].megabytes)),
    })
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub fn print_row(measure: &str, [ours, other]: [f64; 2], unit: &str, target: Target) {
    let ratio = ours / other;
    let (sign, limit, is_met) = match target {
        Target::AtMost(limit) => ('≤', limit, ratio <= limit),
        Target::AtLeast(limit) => ('≥', limit, ratio >= limit),
    };
    let amount = |value: f64| {
        let decimals = (2.0 - value.log10().floor()).clamp(0.0, 3.0) as usize;
        format!("{value:.decimals$} {unit}")
    };
    let (ours, other) = (amount(ours), amount(other));
    let miss = if is_met { "" } else { ", **missed**" };
    println!("| {measure} | {ours} | {other} | {ratio:.2} | {sign} {limit}{miss} |");
}

pub fn write(path: &Path, text: &str) {
    let folder = path.parent().expect("a file is in a folder");
    std::fs::create_dir_all(folder)
        .and_then(|()| std::fs::write(path, text))
        .expect("the target folder can be written");
}

pub fn remove(folder: &Path) {
    if folder.exists() {
        std::fs::remove_dir_all(folder).expect("the target folder can be written");
    }
}
