//! Records possible faults, and passes them up through calls.
//!
//! Guarantees that a state is only dropped when all its runs fault. Where some may go on in a way
//! that is not tracked, the operation is left out, or else the proof of the whole root is abandoned.

use shapecheck_ir::{Code, Fault, Program, SpanId, Text, Violation};
use shapecheck_logic::{Range, State, Weakener};

use super::{Alarm, Precision, Prover};

const MOST_HINTS: usize = 32;
/// A larger bound is that of a type, or of what can be allocated, unless its range is narrow.
const LARGEST_HINT: i128 = 1 << 31;
const NARROW_RANGE: i128 = 1 << 12;

impl Prover<'_> {
    /// Some runs of the state are known to fault here.
    pub(super) fn alarm(&mut self, fault: impl Into<Fault>) {
        let fault = fault.into();
        let is_imprecise = self.has_product && fault.code() == Code::OutOfBounds;
        self.raise(fault, is_imprecise, None);
    }

    /// Too little is known to rule the fault out. The caller goes on with the runs that are fine.
    pub(super) fn doubt(&mut self, fault: impl Into<Fault>) {
        self.raise(fault.into(), true, None);
    }

    /// Too little is known to rule the fault out, or to go on.
    pub(super) fn lose_track(&mut self, fault: impl Into<Fault>) {
        let reason =
            self.stop("the analysis cannot tell what a pointer points to").explain(self.program);
        self.raise(fault.into(), true, Some(reason).filter(|_| !self.is_checking));
    }

    /// Keeps the bounds of the numbers in a state that faults, for runs to try.
    pub(super) fn note_counterexample(&mut self, state: &State) {
        let is_narrow = |range: Range| range.is_finite() && range.hi - range.lo < NARROW_RANGE;
        let telling = |range: Range| {
            let largest = if is_narrow(range) { i128::MAX } else { LARGEST_HINT };
            [range.lo, range.hi].into_iter().filter(move |it| (2..largest).contains(it))
        };
        let bounds = state.numbers.ranges().flat_map(|(_, range)| telling(range));
        let room = MOST_HINTS.saturating_sub(self.proof.hints.len());
        self.proof.hints.extend(bounds.take(room));
    }

    fn raise(&mut self, mut fault: Fault, is_imprecise: bool, lost_track: Option<Text>) {
        let (program, span) = (self.program, self.current().span);
        log::debug!("{} raises {:?}", self.position(), fault.violation);
        self.settings.pause = self.settings.pause.map(|_| 0);
        fault.pointer.take_if(|_| !program.is_user_span(span));
        let (stack, involved) = Default::default();
        let alarm = Alarm { fault, stack, involved, is_imprecise, is_sealed: false, lost_track };
        add_alarm(program, &mut self.current_mut().alarms, alarm.seen_from(program, span));
    }

    /// Ends the stacks of an operation's alarms there. Gives a reason if it must be left out.
    pub(super) fn seal(&mut self, alarms: &mut [Alarm]) -> Option<Text> {
        let mut own: Vec<_> = alarms.iter_mut().filter(|alarm| !alarm.is_sealed).collect();
        let reason = own.iter().find_map(|alarm| alarm.lost_track.clone());
        self.proof.lost_track |= reason.is_some();
        own.iter_mut().for_each(|alarm| (alarm.is_sealed, alarm.lost_track) = (true, None));
        reason
    }

    pub(super) fn collect_garbage(&mut self, state: &mut State) {
        let (program, span) = (self.program, self.current().span);
        let is_checking = self.is_checking;
        if self.precision == Precision::Coarse && self.settings.clumps {
            self.guide.forget_keys(&mut Weakener::of(state));
        }
        for leak in state.collect_garbage(&self.grammar).into_iter().filter(|_| !is_checking) {
            log::debug!("{} leaks, leaving {state}", self.position());
            let alarm = Alarm {
                fault: Fault { violation: Violation::Leak, pointer: None, ty: leak.ty },
                stack: Vec::from_iter(leak.created),
                involved: leak
                    .created
                    .and_then(|span| program.spans[span].function)
                    .into_iter()
                    .collect(),
                is_imprecise: false,
                is_sealed: false,
                lost_track: None,
            };
            add_alarm(program, &mut self.current_mut().alarms, alarm.seen_from(program, span));
        }
    }

    /// Takes over the alarms of a callee, which was analysed as if leaks were not excused.
    pub(super) fn inherit_alarms(&mut self, alarms: &[Alarm], is_excused: bool) {
        let (program, span) = (self.program, self.current().span);
        for alarm in
            alarms.iter().filter(|alarm| !is_excused || alarm.fault.code() != Code::MemoryLeak)
        {
            add_alarm(
                program,
                &mut self.current_mut().alarms,
                alarm.clone().seen_from(program, span),
            );
        }
    }
}

impl Alarm {
    /// The alarm, as the code at `span` that leads to it sees it.
    pub(super) fn seen_from(mut self, program: &Program, span: SpanId) -> Alarm {
        let mut calls = program.user_stack([span].into_iter());
        if !self.is_sealed || self.involved.is_empty() {
            self.involved.extend(calls.iter().filter_map(|&call| program.spans[call].function));
        }
        if self.stack.is_empty() || !self.is_sealed && self.fault.code() != Code::MemoryLeak {
            calls.append(&mut self.stack);
            self.stack = calls;
        }
        self
    }
}

pub fn add_alarm(program: &Program, alarms: &mut Vec<Alarm>, alarm: Alarm) {
    let key = |alarm: &Alarm| {
        (
            alarm.fault.code(),
            alarm.is_sealed,
            alarm.stack.last().map(|&span| program.as_written(span)),
        )
    };
    match alarms.iter_mut().find(|known| key(known) == key(&alarm)) {
        Some(known) => {
            known.involved.extend(alarm.involved);
            known.lost_track = known.lost_track.take().or(alarm.lost_track);
            if known.is_imprecise && !alarm.is_imprecise {
                (known.fault, known.stack, known.is_imprecise) = (alarm.fault, alarm.stack, false);
            }
        }
        None => alarms.push(alarm),
    }
}
