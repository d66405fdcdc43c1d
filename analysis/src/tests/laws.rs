//! The domain against concrete heaps: each state that a run reaches at a loop head satisfies the
//! invariant there, and unfolding, inclusion and join keep the heaps that they are given.

use fastrand::Rng;
use shapecheck_infer::{join, unite};
use shapecheck_interp::{self as interp, Environment, Machine, Site};
use shapecheck_ir::{ChoiceKind, Code, FunctionId};
use shapecheck_logic::{State, Widening, includes};
use shapecheck_prove::record::{Head, RECORD, Record};

use super::meaning::satisfies;
use super::{PROGRAMS, generator, seeds, sharing, try_proof};

const RUNS: u32 = 6;
const MOST_BLOCKS: usize = 14;
/// How many states the laws are tried on, for each heap.
const STATES_FOR_A_HEAP: usize = 4;

/// How often each was seen to hold.
#[derive(Debug, Default)]
struct Laws {
    invariants: usize,
    unfoldings: usize,
    inclusions: usize,
    joins: usize,
    /// States that a heap did not satisfy. With none, the oracle would be saying yes to everything.
    refusals: usize,
    undecided: usize,
}

#[test]
fn runs_satisfy_the_invariants_and_the_domain_keeps_their_heaps() {
    let mut laws = Laws::default();
    seeds(PROGRAMS / 3).for_each(|seed| try_laws(seed, &generator::program(seed), &mut laws));
    seeds(PROGRAMS / 15)
        .for_each(|seed| try_laws(seed, &sharing::program_with_members(seed), &mut laws));
    println!("{laws:?}");
    let Laws { invariants, unfoldings, inclusions, joins, refusals, undecided } = laws;
    assert!([invariants, unfoldings, inclusions, joins, refusals].iter().all(|&count| count > 200));
    assert!(undecided < invariants / 4);
}

fn try_laws(seed: u64, text: &str, laws: &mut Laws) {
    RECORD.set(Some(Record::default()));
    let (program, proof, _) = try_proof(seed, text, |settings| settings.cautious());
    let is_whole = proof.alarms.iter().all(|alarm| alarm.fault.code() != Code::MemoryLeak);
    let (record, root) = (RECORD.take().unwrap(), program.roots[0].function);
    let context = format!("seed {seed}\n{text}");
    let mut judge = Judge { random: Rng::with_seed(seed), record, root, is_whole, laws, context };
    for _ in (0..RUNS).filter(|_| proof.is_complete()) {
        interp::run(&program, root, &mut judge, 1500);
    }
}

struct Judge<'a> {
    random: Rng,
    record: Record,
    root: FunctionId,
    is_whole: bool,
    laws: &'a mut Laws,
    context: String,
}

impl Environment for Judge<'_> {
    fn choose(&mut self, _site: Site, kind: ChoiceKind, count: usize) -> usize {
        match kind {
            ChoiceKind::Repeat if self.random.u8(..4) > 0 => self.random.usize(1..count),
            ChoiceKind::Even => self.random.usize(..count),
            _ => 0,
        }
    }

    fn input(&mut self, _site: Site, _size: u8) -> u128 {
        if self.random.bool() { self.random.u128(..4) } else { self.random.u128(..) }
    }

    fn observe(&mut self, machine: &Machine<'_>) {
        let (function, block) = machine.position();
        if function == self.root
            && machine.memory().blocks().len() <= MOST_BLOCKS
            && let Some(head) = self.record.heads.remove(&block)
        {
            self.judge(machine, &head);
            self.record.heads.insert(block, head);
        }
    }
}

impl Judge<'_> {
    fn holds(&self, machine: &Machine<'_>, state: &State) -> Option<bool> {
        satisfies(machine, state, &self.record.grammar, self.is_whole)
    }

    /// Gives 1 if the heap satisfies one of `states`, and fails if it surely satisfies none.
    fn require(&mut self, machine: &Machine<'_>, states: &[State], law: &str) -> usize {
        let answers: Vec<_> = states.iter().map(|state| self.holds(machine, state)).collect();
        let is_met = answers.contains(&Some(true));
        let listed = || states.iter().map(|state| format!("{state}\n")).collect::<String>();
        assert!(
            is_met || answers.contains(&None),
            "{law} loses a heap:\n{}{}",
            listed(),
            self.context
        );
        self.laws.undecided += usize::from(!is_met);
        is_met.into()
    }

    fn judge(&mut self, machine: &Machine<'_>, head: &Head) {
        self.laws.invariants += self.require(machine, &head.disjuncts, "the invariant");
        let mut drawn: Vec<&State> = head.disjuncts.iter().chain(&head.arrivals).collect();
        self.random.shuffle(&mut drawn);
        drawn.truncate(4 * STATES_FOR_A_HEAP);
        let (met, refused): (Vec<&State>, Vec<&State>) =
            drawn.iter().partition(|state| self.holds(machine, state) == Some(true));
        self.laws.refusals += refused.len();
        for &state in met.iter().take(STATES_FOR_A_HEAP) {
            self.unfold(machine, state);
            for &other in &drawn {
                self.compare(machine, state, other);
            }
        }
    }

    fn unfold(&mut self, machine: &Machine<'_>, state: &State) {
        let grammar = &self.record.grammar;
        let mut vars = Vec::new();
        state.for_each_value(|value| {
            vars.extend(value.base().filter(|&var| state.is_folded(var, grammar)))
        });
        if let Some(var) = self.random.choice(vars) {
            let cases = state.clone().expose(grammar, |_| Some(var));
            self.laws.unfoldings += self.require(machine, &cases, &format!("unfolding {state}"));
        }
    }

    /// The heap satisfies `state`.
    fn compare(&mut self, machine: &Machine<'_>, state: &State, other: &State) {
        let grammar = &mut self.record.grammar;
        let joined = join(other, state, Widening::To(&[]), true, grammar, &mut unite);
        let joined =
            joined.map(|it| it.state).filter(|joined| includes(joined, state, grammar, &mut 0));
        if other != state && includes(other, state, grammar, &mut 0) {
            let law = format!("including {state}");
            self.laws.inclusions += self.require(machine, std::slice::from_ref(other), &law);
        }
        if let Some(joined) = joined {
            self.laws.joins += self.require(machine, &[joined], &format!("joining {state}"));
        }
    }
}
