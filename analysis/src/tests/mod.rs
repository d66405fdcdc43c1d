//! The prover against the interpreter: whatever a concrete run finds, the proof has an alarm for.

mod arrays;
mod generator;
mod laws;
mod meaning;
mod numbers;
mod sharing;

use shapecheck_infer::{HeapGraph, Heuristics, Roles};
use shapecheck_ir::facts::Facts;
use shapecheck_ir::{Code, Program, SpanId, parse, verify};
use shapecheck_prove::{IS_EAGER, Precision, Proof, Refinement, Settings, prove};
use shapecheck_refute::Explorer;

use crate::{SetDomain, Techniques};

/// How many programs to try, unless `SHAPECHECK_PROGRAMS` asks for another range of seeds.
const PROGRAMS: u64 = 150;

#[derive(Default, Debug)]
struct Tally {
    complete_proofs: usize,
    faults_covered: usize,
    probes_proved: usize,
    /// Complete proofs that had member pointers or paired cells.
    proofs_with_sets: usize,
}

#[test]
fn every_concrete_fault_of_a_random_program_has_an_alarm() {
    compare_all(generator::program);
}

#[test]
fn every_concrete_fault_has_an_alarm_when_every_state_is_split() {
    IS_EAGER.set(true);
    compare_all(generator::program);
}

#[test]
fn every_concrete_fault_has_an_alarm_among_independent_lists() {
    IS_EAGER.set(true);
    compare_all(generator::program_of_parts);
}

#[test]
fn every_concrete_fault_has_an_alarm_among_member_pointers() {
    compare_with_sets(sharing::program_with_members);
}

#[test]
fn every_concrete_fault_has_an_alarm_among_overlaid_rings() {
    compare_with_sets(sharing::program_with_rings);
}

#[test]
fn every_concrete_fault_has_an_alarm_when_an_index_frees_a_ring() {
    let mut tally = Tally::default();
    seeds(PROGRAMS / 5)
        .for_each(|seed| compare(seed, sharing::program_with_index(seed), &mut tally));
    println!("{tally:?}");
    assert!(tally.proofs_with_sets > 0 && tally.faults_covered > 0, "{tally:?}");
}

#[test]
fn every_concrete_fault_has_an_alarm_in_arrays() {
    let (seeds, mut tally) = (seeds(PROGRAMS / 3), Tally::default());
    let count = seeds.clone().count();
    seeds.for_each(|seed| compare_refined(seed, arrays::program(seed), true, &mut tally));
    println!("{tally:?}");
    // Many of these programs are faulty in ways that leave no pattern in an array.
    assert!(tally.complete_proofs > count / 3, "{tally:?}");
    assert!(tally.faults_covered > count / 2 && tally.probes_proved > count / 2, "{tally:?}");
}

fn seeds(count: u64) -> std::ops::Range<u64> {
    std::env::var("SHAPECHECK_PROGRAMS").ok().map_or(0..count, |range| {
        let (first, last) = range.split_once("..").expect("a range such as 0..5000");
        first.parse().unwrap()..last.parse().unwrap()
    })
}

fn compare_with_sets(generate: fn(u64) -> String) {
    let (seeds, mut tally) = (seeds(PROGRAMS / 5), Tally::default());
    let count = seeds.clone().count();
    seeds.for_each(|seed| compare(seed, generate(seed), &mut tally));
    println!("{tally:?}");
    assert!(tally.proofs_with_sets > count / 3, "{tally:?}");
    assert!(tally.faults_covered > count / 2 && tally.probes_proved > count / 4, "{tally:?}");
}

fn compare_all(generate: fn(u64) -> String) {
    let seeds = seeds(PROGRAMS);
    let (count, mut tally) = ((seeds.end - seeds.start) as usize, Tally::default());
    seeds.for_each(|seed| compare(seed, generate(seed), &mut tally));
    println!("{tally:?}");
    // A prover that gave up, or that raised every alarm, would pass for nothing.
    assert!(tally.complete_proofs > count / 2, "{tally:?}");
    assert!(tally.faults_covered > count && tally.probes_proved > count, "{tally:?}");
}

fn compare(seed: u64, text: String, tally: &mut Tally) {
    compare_refined(seed, text, false, tally)
}

/// What the runs that sample the heap met, and whether their heaps had sets.
type Runs = (Vec<(Code, Option<SpanId>)>, bool);

/// The seed picks the settings, which `adjust` may change.
fn try_proof(
    seed: u64,
    text: &str,
    adjust: impl Fn(Settings) -> Settings,
) -> (Program, Proof, Runs) {
    let mut program = parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    verify(&program).unwrap_or_else(|error| panic!("{error}\n{text}"));
    shapecheck_interp::prepare(&mut program);
    let (facts, root) = (Facts::new(&program), program.roots[0].function);
    let mut explorer = Explorer::new(&facts, root);
    let mut samples = Vec::new();
    for _ in 0..4 {
        explorer.sample(&mut |memory| samples.push(HeapGraph::of_memory(memory, 8)));
    }
    let mut roles = Roles::default();
    roles.learn(&samples);
    let has_sets = roles.needs_sets();
    let set_domain = if seed % 8 == 1 { SetDomain::Bdd } else { SetDomain::Linear };
    let techniques = Techniques { set_domain, ..Techniques::default() };
    let precision = if seed.is_multiple_of(4) { Precision::Fine } else { Precision::Coarse };
    let drawn = match seed % 16 {
        4 => Some(Refinement::Stretches),
        8 => Some(Refinement::Exhaustion),
        9 => Some(Refinement::Signs),
        _ => None,
    };
    let settings =
        Settings { refinement: drawn, ..Settings::new(precision, 1_000_000, techniques) };
    let guide = Box::new(Heuristics::new(&program, roles, true));
    let proof = prove(&facts, root, guide, adjust(settings), &mut || None);
    let faults = explorer.faults().collect();
    (program, proof, (faults, has_sets))
}

fn compare_refined(seed: u64, text: String, is_coarse: bool, tally: &mut Tally) {
    let (program, proof, (faults, has_sets)) = try_proof(seed, &text, |settings| match is_coarse {
        true => Settings { refinement: None, precision: Precision::Coarse, ..settings.cautious() },
        false => settings,
    });
    if !proof.is_complete() {
        return;
    }
    tally.complete_proofs += 1;
    tally.proofs_with_sets += usize::from(has_sets);
    let line = |span| program.spans[span].start.line;
    let is_probe = |alarm: &&shapecheck_prove::Alarm| alarm.fault.code() == Code::AssertionFailure;
    tally.probes_proved +=
        text.matches("assert ").count() - proof.alarms.iter().filter(is_probe).count();
    for (code, place) in faults {
        let is_covered = proof.alarms.iter().any(|alarm| match code {
            Code::MemoryLeak => alarm.fault.code() == code,
            _ => alarm.stack.last().copied().map(line) == place.map(line),
        });
        assert!(
            is_covered,
            "seed {seed}: no alarm for {code} at line {:?}\n{text}",
            place.map(line)
        );
        tally.faults_covered += 1;
    }
}
