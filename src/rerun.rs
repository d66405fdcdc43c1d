//! Makes a confirmed run again, on the program as the front ends left it.
//!
//! There no call is inlined, so it shows which function makes each choice, and the story has its
//! exact lines. The clean-up keeps every choice but drops the inputs that nothing reads, so an input
//! that the confirmed run did not have at that place is given as 0.

use std::collections::VecDeque;

use shapecheck_analysis::Replay;
use shapecheck_interp::script::Script;
use shapecheck_interp::{self as interp, End, Environment, Event, Machine, Site};
use shapecheck_ir::{ChoiceKind, Code, Op, Program, SpanId, Terminator, passes};

/// No confirmed run is longer, but the program as the front ends left it takes many more.
const CLEANED_STEPS: u64 = 20_000_000;
const RAW_STEPS: u64 = 400_000_000;
/// How far a run is followed that leaks and never ends.
const ENDLESS_STEPS: u64 = 1_000_000;

pub struct Programs<'a> {
    pub cleaned: &'a Program,
    pub raw: Program,
    pub script: &'a Script,
}

pub trait Watcher {
    fn event(&mut self, machine: &Machine<'_>, event: Event<'_>);

    /// Follows the event of a choice, or of an input that is modelled.
    fn decided(&mut self, kind: Option<ChoiceKind>, value: u128);
}

struct Decision {
    /// For an input: its size, and the calls in the user's source that lead to it.
    input: Option<(u8, Vec<SpanId>)>,
    value: u128,
}

impl<'a> Programs<'a> {
    /// `raw` is the program as it was before `cleaned` was checked.
    pub fn new(mut raw: Program, cleaned: &'a Program, script: &'a Script) -> Programs<'a> {
        raw.functions.values_mut().flat_map(|it| &mut it.body).for_each(passes::add_bypasses);
        // The analysis computed the globals, and wrote the callers of exports.
        let mut functions = std::mem::take(&mut raw.functions);
        for (id, function) in &cleaned.functions {
            match functions.get_mut(id) {
                Some(own) if own.role.is_caller() => *own = function.clone(),
                Some(_) => {}
                None => _ = functions.push(function.clone()),
            }
        }
        (raw.functions, raw.globals) = (functions, cleaned.globals.clone());
        (raw.spans, raw.types) = (cleaned.spans.clone(), cleaned.types.clone());
        Programs { cleaned, raw, script }
    }

    pub fn rerun(
        &self,
        replay: &Replay,
        code: Code,
        watcher: &mut dyn Watcher,
    ) -> Result<(), String> {
        let mut recorder =
            Rerun::new(self.cleaned, replay, Source::Values(replay.decisions.iter()), None);
        let end = interp::run(self.cleaned, replay.root, &mut recorder, CLEANED_STEPS).end;
        let is_endless = matches!(end, End::Exhausted);
        while is_endless && recorder.made.pop_back_if(|last| last.value == 0).is_some() {}
        let steps = if is_endless { ENDLESS_STEPS } else { RAW_STEPS };
        let mut rerun =
            Rerun::new(&self.raw, replay, Source::Decisions(recorder.made), Some(watcher));
        // Only a compiled checker sees that a cell is claimed twice.
        rerun.last_contract = (code == Code::BrokenInvariant).then_some(recorder.contracts);
        let run = interp::run(&self.raw, replay.root, &mut rerun, steps);
        let is_same = match &run.end {
            End::Faulted(failure) => failure.fault.code() == code,
            _ => code == Code::MemoryLeak || rerun.is_done(),
        };
        let is_spent = matches!(rerun.source, Source::Decisions(rest) if rest.is_empty());
        (is_same && is_spent).then_some(()).ok_or_else(|| "its run could not be retraced".into())
    }
}

enum Source<'a> {
    Values(std::slice::Iter<'a, u128>),
    Decisions(VecDeque<Decision>),
}

struct Rerun<'a, 'w> {
    program: &'a Program,
    /// The places, as written, whose faults the run goes on from.
    tolerated: &'a [SpanId],
    source: Source<'a>,
    watcher: Option<&'w mut dyn Watcher>,
    /// That of the input which is about to be asked for.
    stack: Vec<SpanId>,
    is_modelled: bool,
    made: VecDeque<Decision>,
    /// How many contracts have begun, and the number of the one that fails.
    contracts: usize,
    last_contract: Option<usize>,
}

impl<'a, 'w> Rerun<'a, 'w> {
    fn new(
        program: &'a Program,
        replay: &'a Replay,
        source: Source<'a>,
        watcher: Option<&'w mut dyn Watcher>,
    ) -> Self {
        Rerun {
            program,
            tolerated: &replay.tolerated,
            source,
            watcher,
            stack: Vec::new(),
            is_modelled: true,
            made: VecDeque::new(),
            contracts: 0,
            last_contract: None,
        }
    }

    fn decide(&mut self, kind: Option<ChoiceKind>, input: Option<(u8, Vec<SpanId>)>) -> u128 {
        let value = match &mut self.source {
            Source::Values(values) => values.next().copied(),
            Source::Decisions(rest) => {
                rest.pop_front_if(|next| next.input == input).map(|it| it.value)
            }
        };
        let value = value.unwrap_or(0);
        let bits =
            input.as_ref().map_or(value, |it| shapecheck_ir::arithmetic::truncate(value, it.0));
        self.made.push_back(Decision { input, value });
        if let Some(watcher) = self.watcher.as_mut().filter(|_| self.is_modelled) {
            watcher.decided(kind, bits);
        }
        value
    }
}

impl Environment for Rerun<'_, '_> {
    fn choose(&mut self, _site: Site, kind: ChoiceKind, _count: usize) -> usize {
        self.decide(Some(kind), None) as usize
    }

    fn input(&mut self, _site: Site, size: u8) -> u128 {
        let stack = std::mem::take(&mut self.stack);
        self.decide(None, Some((size, stack)))
    }

    fn tolerates(&mut self, place: SpanId) -> bool {
        self.tolerated.contains(&self.program.as_written(place))
    }

    fn is_watching(&self) -> bool {
        true
    }

    fn is_done(&self) -> bool {
        self.last_contract == Some(self.contracts)
    }

    fn watch(&mut self, machine: &Machine<'_>, event: Event<'_>) {
        self.contracts += usize::from(matches!(event, Event::Execute(Op::BeginContract)));
        if let Event::Execute(op @ (Op::Input { .. } | Op::Unknown { .. })) = event {
            self.stack =
                machine.stack().into_iter().map(|span| self.program.as_written(span)).collect();
            self.is_modelled = matches!(op, Op::Input { .. });
        } else if let Event::Leave(Terminator::Choice { targets, .. }) = event {
            // Whether a contract is skipped means nothing to a real build.
            let first = machine
                .activations()
                .next_back()
                .and_then(|it| it.body.blocks[targets[0]].insts.first());
            self.is_modelled = first.is_none_or(|inst| inst.op != Op::BeginContract);
        }
        // What the caller of an export decides shows in the arguments.
        self.is_modelled &= !self.program.functions[machine.position().0].role.is_caller();
        if let Some(watcher) = &mut self.watcher {
            watcher.event(machine, event);
        }
    }
}
