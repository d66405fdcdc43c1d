//! Random decisions for one run. Uniform choices never build a list of fifty, so each site gets a
//! habit of its own.

use std::cell::RefCell;

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_interp::{Environment, Event, Machine, Site};
use shapecheck_ir::{BlockId, ChoiceKind, FunctionId, Operand, Program, Role, SpanId, Terminator};

use super::feedback::{Comparisons, Script, Tests};

/// With more moves than this, chance alone seldom brings the right few together, on one key.
const MANY_MOVES: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Decision {
    pub site: Site,
    pub value: u128,
    /// Whether it picked what a caller does next.
    pub is_move: bool,
    /// None for an input.
    pub kind: Option<ChoiceKind>,
    /// How many targets a choice has, and how many bytes an input.
    pub count: u32,
    pub size: u8,
}

impl Decision {
    pub fn is_byte(&self) -> bool {
        self.kind.is_none() && self.size == 1
    }
}

/// A caller's choice of what to do next, and the target that it took.
type Move = (Site, u128);

/// What earlier runs have taught.
#[derive(Default)]
pub struct Wariness {
    /// How often each move was the last one of a spoilt run. Such moves are made less often, or one
    /// unsupported method would end every run early.
    blames: FxHashMap<Move, u32>,
    /// How often each site has been made to fail during each move.
    failures: RefCell<FxHashMap<(Move, Site), u32>>,
    /// The moves whose obligations failed.
    favourites: FxHashSet<Move>,
}

impl Wariness {
    /// Makes the moves likelier that call one of these.
    pub fn favour(&mut self, program: &Program, operations: &[FunctionId]) {
        self.favourites.clear();
        for (function, definition) in
            program.functions.iter().filter(|it| it.1.role == Role::Sequence)
        {
            let Some(body) = &definition.body else { continue };
            for (block, contents) in body.blocks.iter() {
                let Terminator::Choice { targets, .. } = &contents.terminator else { continue };
                let site = Site { function, block, index: contents.insts.len() };
                let is_wanted = |target: BlockId| matches!(body.blocks[target].terminator, Terminator::Call { callee: Operand::Function(it), .. } if operations.contains(&it));
                self.favourites.extend(
                    (0..).zip(targets).filter(|it| is_wanted(*it.1)).map(|it| (site, it.0)),
                );
            }
        }
    }

    pub fn blame(&mut self, decisions: &[Decision]) {
        if let Some(last) = decisions.iter().rev().find(|decision| decision.is_move) {
            *self.blames.entry((last.site, last.value)).or_default() += 1;
        }
    }

    /// Whether to fail here because that has seldom been tried during this move. Habits alone would
    /// leave most failures untried in a type with many methods.
    fn tries_failure(&self, during: Move, site: Site, random: &mut Rng) -> bool {
        let mut failures = self.failures.borrow_mut();
        let tries = failures.entry((during, site)).or_default();
        let fails = random.u32(..1 + *tries * *tries / 8) == 0;
        *tries += u32::from(fails);
        fails
    }
}

pub struct Biased<'a> {
    pub decisions: Vec<Decision>,
    /// What its tests saw, if it follows a script.
    pub tests: Option<Tests>,
    /// What its tests compared, if it is to note that.
    pub comparisons: Option<Comparisons>,
    /// Whether to go on from a fault at a place.
    pub tolerance: Option<&'a mut dyn FnMut(SpanId) -> bool>,
    pub needs_exact: bool,
    /// Whether its numbers are small, and half of them zero, so that a size of several bytes is small too.
    pub is_modest: bool,
    script: Script,
    /// How many of its decisions were repeated, if those do not count towards its length.
    scripted: Option<usize>,
    /// The program, if the run is to give it a text to parse.
    parser: Option<&'a Program>,
    random: Rng,
    constants: &'a [i128],
    wariness: &'a Wariness,
    pub observer: Option<&'a mut dyn FnMut(&Machine<'_>)>,
    habits: FxHashMap<Site, Habit>,
    /// After this many decisions the run heads for its end.
    length: usize,
    /// A panic excuses leaks, so many runs have none.
    allows_failures: bool,
    /// The latest move, until something fails in it. A second panic would mostly abort the run.
    calm_move: Option<Move>,
    /// How likely a byte that a caller makes up is to be one of `bytes`, so that keys meet again.
    echo: f32,
    bytes: Vec<u128>,
    has_many_moves: bool,
    /// Whether each choice goes as it last did in the script, so that a reader goes on giving `Ok`.
    keeps_course: bool,
}

struct Habit {
    /// How likely the first target, or the input 0, is.
    plainness: f32,
    weights: Vec<f32>,
    numbers: Numbers,
    uses: u32,
    /// The latest decision that was repeated from a script.
    precedent: Option<u128>,
}

#[derive(Clone, Copy)]
enum Numbers {
    Below(u64),
    AroundZero(i64),
    /// By this much each time.
    Rising(u32),
    Falling(u32),
    Fixed(u128),
    /// Near a constant that the program compares with.
    Compared,
    /// Near an earlier input, as an index is to a length.
    Earlier,
    Extreme,
    Any,
}

impl<'a> Biased<'a> {
    pub fn new(mut random: Rng, constants: &'a [i128], wariness: &'a Wariness) -> Biased<'a> {
        Biased {
            decisions: Vec::new(),
            tests: None,
            comparisons: None,
            tolerance: None,
            needs_exact: false,
            is_modest: false,
            script: Script::default(),
            scripted: None,
            parser: None,
            length: pick(&mut random, &[10, 25, 25, 60, 60, 150, 400, 1500]),
            allows_failures: random.bool(),
            calm_move: None,
            echo: 0.0,
            bytes: Vec::new(),
            has_many_moves: false,
            keeps_course: false,
            random,
            constants,
            wariness,
            observer: None,
            habits: FxHashMap::default(),
        }
    }

    pub fn of_length(self, length: usize) -> Biased<'a> {
        Biased { length, ..self }
    }

    /// It makes these decisions first, and draws further numbers near those that it is given.
    pub fn repeat(&mut self, decisions: &[Decision], numbers: Option<&'a [i128]>) {
        (self.script, self.scripted) = (Script::exactly(decisions), Some(0));
        self.comparisons = numbers.is_none().then(Comparisons::default);
        self.constants = numbers.unwrap_or(self.constants);
        self.keeps_course = self.random.u8(..3) > 0;
        // What is new about it has mostly happened by then.
        self.length = self.length.min(pick(&mut self.random, &[10, 25, 60]));
    }

    /// It notes what its tests see, so that the bytes of a text can be solved for.
    pub fn follow(&mut self, script: Script, program: &'a Program) {
        (self.script, self.tests) = (script, Some(Tests::default()));
        self.read_on(program);
    }

    /// Formats have long headers, and only varied bytes show where a value came from.
    pub fn read_on(&mut self, program: &'a Program) {
        self.parser = Some(program);
        self.length = pick(&mut self.random, &[400, 1500]);
        self.allows_failures &= self.random.bool();
    }

    fn weights(&mut self, site: Site, count: usize) -> Vec<f32> {
        let weight = |target: usize| {
            let blame = self.wariness.blames.get(&(site, target as u128)).copied().unwrap_or(0);
            let is_avoided = self.random.u32(0..=blame.min(24)) > 2;
            let favour =
                if self.wariness.favourites.contains(&(site, target as u128)) { 4.0 } else { 1.0 };
            if is_avoided {
                0.0
            } else {
                favour * pick(&mut self.random, &[0.0, 1.0, 1.0, 1.0, 4.0, 16.0])
            }
        };
        (0..count).map(weight).collect()
    }

    fn new_habit(&mut self, site: Site, kind: Option<ChoiceKind>, count: usize) -> Habit {
        let plainness: &[f32] = match kind {
            Some(ChoiceKind::Even | ChoiceKind::Model | ChoiceKind::Sketch) => &[0.0],
            // Inner loops, as over the methods of an iterator, would starve the many moves.
            Some(ChoiceKind::Repeat) if self.has_many_moves && count <= MANY_MOVES => {
                &[0.1, 0.3, 0.5, 0.5, 0.8]
            }
            // A text is parsed by one call, and further calls would only cost steps.
            Some(ChoiceKind::Repeat)
                if self
                    .parser
                    .is_some_and(|it| it.functions[site.function].role == Role::Sequence) =>
            {
                &[0.6, 1.0]
            }
            Some(ChoiceKind::Repeat) if self.parser.is_some() => &[0.004, 0.008, 0.03],
            None if self.is_modest => &[0.5],
            None if self.parser.is_some() => &[0.0, 0.0, 0.0, 0.1, 0.5],
            Some(ChoiceKind::Repeat) => &[0.005, 0.03, 0.1, 0.2, 0.4],
            Some(ChoiceKind::Failure) if self.has_many_moves && self.allows_failures => {
                &[1.0, 1.0, 0.99, 0.97]
            }
            Some(ChoiceKind::Failure) if self.allows_failures => &[1.0, 1.0, 0.99, 0.9, 0.6],
            Some(ChoiceKind::Failure) => &[1.0],
            None => &[0.0, 0.003, 0.01, 0.03, 0.1, 0.1, 0.3, 0.5, 0.9],
        };
        // A stride leaves room for the keys that a program derives from the ones it is given.
        let stride = pick(&mut self.random, &[1, 1, 2, 2, 10]);
        let numbers = [
            Numbers::Below(3),
            Numbers::Below(8),
            Numbers::Below(8),
            Numbers::Below(24),
            Numbers::Below(200),
            Numbers::AroundZero(6),
            Numbers::Rising(stride),
            Numbers::Falling(stride),
            Numbers::Fixed(self.random.u128(1..9)),
            Numbers::Compared,
            Numbers::Extreme,
            Numbers::Any,
        ];
        let numbers: &[Numbers] = match self.parser {
            Some(_) if self.is_modest => &[Numbers::Below(3), Numbers::Below(8)],
            Some(_) => &[Numbers::Any, Numbers::Any, Numbers::Below(3), Numbers::Below(8)],
            None if self.scripted.is_some() && self.random.bool() => {
                &[Numbers::Compared, Numbers::Earlier]
            }
            None => &numbers,
        };
        Habit {
            plainness: pick(&mut self.random, plainness),
            weights: self.weights(site, count),
            numbers: pick(&mut self.random, numbers),
            uses: 0,
            precedent: None,
        }
    }

    fn decide(&mut self, site: Site, kind: Option<ChoiceKind>, count: usize, size: u8) -> u128 {
        let mut habit =
            self.habits.remove(&site).unwrap_or_else(|| self.new_habit(site, kind, count));
        habit.uses += 1;
        if kind == Some(ChoiceKind::Repeat) && count > MANY_MOVES && !self.has_many_moves {
            self.has_many_moves = true;
            self.allows_failures |= self.random.bool();
            self.length = self.length.max(pick(&mut self.random, &[150, 400, 400]));
            self.echo = pick(&mut self.random, &[0.0, 0.5, 0.5, 0.9]);
        }
        // A change of habit lets one run grow a structure and then shrink it.
        if count > 2 && self.random.u8(..24) == 0 {
            habit.weights = self.weights(site, count);
        }
        // One site may not use up the whole run, or later loops would never turn.
        let overrun = ((self.decisions.len() - self.scripted.unwrap_or(0)) / self.length)
            .max(3 * habit.uses as usize / self.length);
        let plainness = match (overrun, kind) {
            (0, _) | (_, Some(ChoiceKind::Even)) => habit.plainness,
            (1, _) => habit.plainness.max(0.25),
            (_, None) => 0.7,
            _ => habit.plainness.max(0.9),
        };
        let is_forced = kind == Some(ChoiceKind::Failure)
            && self.allows_failures
            && self.has_many_moves
            && self
                .calm_move
                .is_some_and(|during| self.wariness.tries_failure(during, site, &mut self.random));
        let is_byte = kind.is_none() && size == 1;
        let value = match kind {
            _ if let Some(value) = self.script.next(site) => {
                if let Some(scripted) = &mut self.scripted {
                    (*scripted, habit.uses) = (*scripted + 1, habit.uses - 1);
                    habit.precedent = Some(value).filter(|_| self.keeps_course);
                }
                value
            }
            Some(ChoiceKind::Even | ChoiceKind::Failure) if let Some(value) = habit.precedent => {
                value
            }
            _ if is_byte && self.echoes() => pick(&mut self.random, &self.bytes),
            _ if !is_forced && self.random.f32() < plainness => 0,
            Some(ChoiceKind::Even) => self.weighted(&habit.weights),
            Some(_) if count > 1 => 1 + self.weighted(&habit.weights[1..]),
            Some(_) => 0,
            None => self.number(&habit, size),
        };
        self.habits.insert(site, habit);
        let is_move = count > 2 && kind != Some(ChoiceKind::Failure);
        if is_byte {
            self.bytes.push(value);
        }
        if is_move {
            self.calm_move = Some((site, value));
        } else if kind == Some(ChoiceKind::Failure) && value > 0 {
            self.calm_move = None;
        }
        self.decisions.push(Decision { site, value, is_move, kind, count: count as u32, size });
        value
    }

    fn echoes(&mut self) -> bool {
        self.echo > 0.0 && !self.bytes.is_empty() && self.random.f32() < self.echo
    }

    fn weighted(&mut self, weights: &[f32]) -> u128 {
        let mut rest = self.random.f32() * weights.iter().sum::<f32>();
        let chosen = weights.iter().position(|weight| {
            rest -= weight;
            rest < 0.0
        });
        chosen.unwrap_or_else(|| self.random.usize(..weights.len().max(1))) as u128
    }

    fn number(&mut self, habit: &Habit, size: u8) -> u128 {
        let random = &mut self.random;
        match habit.numbers {
            Numbers::Below(limit) => random.u64(1..=limit).into(),
            Numbers::AroundZero(limit) => random.i64(-limit..=limit) as u128,
            Numbers::Rising(stride) => (habit.uses * stride).into(),
            Numbers::Falling(stride) => {
                (1000_u32.wrapping_sub(habit.uses).wrapping_mul(stride)).into()
            }
            Numbers::Fixed(value) => value,
            Numbers::Compared if !self.constants.is_empty() => {
                pick(random, self.constants).wrapping_add(pick(random, &[-1, 0, 0, 1])) as u128
            }
            Numbers::Earlier => {
                let inputs =
                    self.decisions.iter().rev().filter(|it| it.kind.is_none() && it.size == size);
                let recent =
                    Vec::from_iter(inputs.map(|it| it.value).filter(|&it| it != 0).take(4));
                random.choice(recent).unwrap_or(1).wrapping_add(pick(random, &[u128::MAX, 0, 1]))
            }
            Numbers::Extreme => {
                let sign = 1 << (8 * u32::from(size) - 1);
                pick(random, &[1, 2, sign - 1, sign, u128::MAX])
            }
            Numbers::Compared | Numbers::Any => random.u128(..),
        }
    }
}

impl Environment for Biased<'_> {
    fn choose(&mut self, site: Site, kind: ChoiceKind, count: usize) -> usize {
        self.decide(site, Some(kind), count, 1) as usize
    }

    fn input(&mut self, site: Site, size: u8) -> u128 {
        self.decide(site, None, 0, size)
    }

    fn observe(&mut self, machine: &Machine<'_>) {
        self.observer.iter_mut().for_each(|observe| observe(machine));
    }

    fn is_watching(&self) -> bool {
        self.tests.is_some() || self.comparisons.is_some()
    }

    fn needs_exact(&self) -> bool {
        self.needs_exact
    }

    fn tolerates(&mut self, place: SpanId) -> bool {
        self.tolerance.as_mut().is_some_and(|tolerates| tolerates(place))
    }

    fn watch(&mut self, machine: &Machine<'_>, event: Event<'_>) {
        self.tests.iter_mut().for_each(|tests| tests.watch(machine, event));
        self.comparisons.iter_mut().for_each(|it| it.watch(machine, event, &self.decisions));
    }
}

/// Gives every input one value, never fails, and never leaves a loop by choice.
pub struct Stubborn(pub u128);

impl Environment for Stubborn {
    fn choose(&mut self, _site: Site, kind: ChoiceKind, count: usize) -> usize {
        if kind == ChoiceKind::Failure { 0 } else { count - 1 }
    }

    fn input(&mut self, _site: Site, _size: u8) -> u128 {
        self.0
    }
}

pub fn pick<T: Copy>(random: &mut Rng, options: &[T]) -> T {
    options[random.usize(..options.len())]
}
