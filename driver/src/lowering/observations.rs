//! What code can tell of a type parameter, and so which further stand-ins a proof needs.
//!
//! Guarantees that wherever code depends on the layout of a stand-in, either all the flavours that matter
//! there have been tried in its place, or the proof says that it holds only for those that were.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use shapecheck_ir::{
    BinaryOp, FunctionBuilder, FunctionId, Measure, Op, Operand, Terminator, only_where,
};

use super::flavours::{Flavour, LONGEST_SIZE, WIDEST_ALIGNMENT};
use super::{Emitter, Lowered, Lowerer};
use crate::model::{Ty, TyKind};

const QUANTITIES: [Quantity; 2] = [Quantity::Size, Quantity::Alignment];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Quantity {
    Size,
    Alignment,
}

/// For each quantity, the values after which some comparison with it changes its answer.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Thresholds([BTreeSet<u64>; 2]);

#[derive(Clone, Default)]
pub struct Observed {
    pub flavours: BTreeSet<Flavour>,
    pub thresholds: Thresholds,
    /// The types that it is compared with, by their index among the identities.
    pub types: BTreeSet<usize>,
    /// Whether code may duplicate its values.
    pub is_duplicated: bool,
}

/// What the code that is lowered so far can tell of each stand-in.
#[derive(Clone, Default)]
pub struct Sightings {
    observed: FxHashMap<Ty, Observed>,
    /// Whether it may duplicate a value of any: in a trait object, or by a pointer made from a number.
    pub(super) duplicates_any: bool,
}

#[derive(Default)]
pub(super) struct Observations {
    pub seen: Sightings,
    /// What has been tried in the place of each stand-in.
    tried: FxHashMap<Ty, Observed>,
    /// By the index of a stand-in, the function that is called where code depends on it.
    notes: BTreeMap<u32, (Ty, FunctionId)>,
    /// The function that marks each quantity. Its place in the list names the quantity.
    markers: Vec<(Ty, Quantity, FunctionId)>,
}

impl Thresholds {
    pub(super) fn add(&mut self, quantity: Quantity, last: u64) {
        let (last, end) = match quantity {
            Quantity::Size => (last, LONGEST_SIZE),
            Quantity::Alignment => (last.checked_ilog2().map_or(0, |it| 1 << it), WIDEST_ALIGNMENT),
        };
        self.0[quantity as usize].extend((1..end).contains(&last).then_some(last));
    }

    /// The ranges between them, from the first value to the last that a stand-in can have.
    fn classes(&self, quantity: Quantity) -> Vec<(u64, u64)> {
        let (next, end): (fn(u64) -> u64, u64) = match quantity {
            Quantity::Size => (|last| last + 1, LONGEST_SIZE),
            Quantity::Alignment => (|last| 2 * last, WIDEST_ALIGNMENT),
        };
        let lasts = self.0[quantity as usize].iter().copied();
        [1].into_iter().chain(lasts.clone().map(next)).zip(lasts.chain([end])).collect()
    }

    /// The layouts at the corners of each class. There are none without a threshold.
    fn corners(&self) -> BTreeSet<Flavour> {
        let [sizes, alignments] = QUANTITIES.map(|it| self.classes(it));
        let mut corners = BTreeSet::new();
        for align in alignments.iter().flat_map(|&(least, most)| [least, most]) {
            let ends = sizes.iter().flat_map(|&(least, most)| {
                let ends = [least.next_multiple_of(align), most / align * align];
                ends.into_iter().filter(move |size| (least..=most).contains(size))
            });
            let laid = |size| Flavour::Laid { size, align, is_dropped: true };
            corners.extend(ends.chain([0]).map(laid));
        }
        if *self == Thresholds::default() { BTreeSet::new() } else { corners }
    }
}

impl Observed {
    pub fn add(&mut self, other: &Observed) {
        self.flavours.extend(&other.flavours);
        self.types.extend(&other.types);
        self.is_duplicated |= other.is_duplicated;
        (0..2).for_each(|at| self.thresholds.0[at].extend(&other.thresholds.0[at]));
    }

    /// All the flavours that it takes to cover what was observed.
    pub fn needs(&self) -> BTreeSet<Flavour> {
        let all = &self.flavours | &self.thresholds.corners();
        all.into_iter().map(|it| if self.is_duplicated { it } else { it.uncounted() }).collect()
    }

    /// Thresholds are left to the markers.
    fn is_covered_by(&self, tried: &Observed) -> bool {
        let lacks_count = self.is_duplicated
            && !tried.is_duplicated
            && self.needs().into_iter().any(|it| it != it.uncounted());
        self.flavours.is_subset(&tried.flavours) && !lacks_count
    }
}

impl Lowerer<'_> {
    /// What the code that is lowered so far can tell of a stand-in.
    pub fn observed(&self, stand_in: &Ty) -> Observed {
        let mut observed =
            self.observations.seen.observed.get(stand_in).cloned().unwrap_or_default();
        observed.is_duplicated |= self.observations.seen.duplicates_any;
        observed
    }

    /// Notes that all that `observed` needs has been tried in the place of the stand-in.
    pub fn set_tried(&mut self, stand_in: Ty, observed: Observed) {
        self.observations.tried.insert(stand_in, observed);
    }

    /// Whether some code can tell this flavour from the others.
    pub(super) fn has_observed(&self, flavour: Flavour) -> bool {
        self.observations.seen.observed.values().any(|it| it.flavours.contains(&flavour))
    }

    pub fn sightings(&self) -> Sightings {
        self.observations.seen.clone()
    }

    /// Whether the code that was lowered since `before` needs no flavour that was not tried, but for counted ones.
    pub fn needs_no_more_than(&self, before: &Sightings) -> bool {
        self.observations.seen.observed.iter().all(|(stand_in, now)| {
            let known = [&before.observed, &self.observations.tried].map(|it| it.get(stand_in));
            let is_known = |flavour| known.iter().flatten().any(|it| it.flavours.contains(flavour));
            now.flavours.iter().all(is_known)
        })
    }

    /// Forgets what the code that was lowered since `before` can tell, so that it costs no other code its proof.
    pub fn restore_sightings(&mut self, before: Sightings) {
        self.observations.seen = before;
    }

    pub(super) fn observed_mut(&mut self, stand_in: &Ty) -> &mut Observed {
        self.observations.seen.observed.entry(stand_in.clone()).or_default()
    }

    /// The stand-ins that lie in a value of the type itself, and not behind a pointer.
    pub(super) fn inline_stand_ins(&mut self, ty: &Ty) -> Vec<Ty> {
        let parts = match ty.kind() {
            TyKind::StandIn { .. } => return vec![ty.clone()],
            _ if !ty.any(&mut |it| matches!(it.kind(), TyKind::StandIn { .. })) => Vec::new(),
            TyKind::Array(element, _) | TyKind::Slice(element) => vec![element.clone()],
            _ => self.layout(ty).map_or(Vec::new(), |it| {
                it.fields.iter().flatten().map(|field| field.1.clone()).collect()
            }),
        };
        parts.iter().flat_map(|part| self.inline_stand_ins(part)).collect()
    }

    /// Gives the notes and the markers their last bodies, now that it is known what was tried.
    pub(super) fn complete_observations(&mut self) {
        for (stand_in, function) in self.observations.notes.clone().into_values() {
            let tried = self.observations.tried.get(&stand_in).cloned().unwrap_or_default();
            if !self.observed(&stand_in).is_covered_by(&tried) {
                let name = self.store.display(&stand_in);
                let text = only_where(&format!("`{name}` has one of the layouts that were tried"));
                self.define_note(function, Some(Op::Assumption(text)));
            }
        }
        (0..self.observations.markers.len()).for_each(|index| self.define_marker(index));
        let tried = |ty: &Ty| Some((ty.clone(), self.observations.tried.get(ty)?.clone()));
        self.define_identities(&Vec::from_iter(self.stand_ins.all.iter().filter_map(tried)));
    }

    fn define_note(&mut self, function: FunctionId, op: Option<Op>) {
        let mut out = FunctionBuilder::new(None, self.nowhere);
        op.into_iter().for_each(|op| out.emit(op));
        out.terminate(Terminator::Return(None));
        self.program.functions[function].body = Some(out.finish());
    }

    fn define_marker(&mut self, index: usize) {
        let (ty, quantity, function) = self.observations.markers[index].clone();
        let thresholds = self.observations.tried.get(&ty).map(|it| it.thresholds.clone());
        let classes = thresholds.unwrap_or_default().classes(quantity);
        let value = self.layout(&ty).map_or(1, |it| [it.size, it.align][quantity as usize]);
        let at = classes.iter().position(|class| value <= class.1).unwrap_or(classes.len() - 1);
        let most = if at + 1 == classes.len() { Measure::UNBOUNDED } else { classes[at].1 as u16 };
        let least = classes[at].0 as u16;
        let measure = match u16::try_from(index + 1) {
            _ if least == most => None,
            Ok(quantity) => Some(Measure { quantity, least, most }),
            Err(_) => Some(Measure::MIXED),
        };
        let mut out = FunctionBuilder::new(Some(self.word), self.nowhere);
        let (value, measure) =
            (Operand::Const(value.into()), Operand::Const(Measure::encode(measure)));
        let marked = out.binary(BinaryOp::Measured, self.word, value, measure);
        out.terminate(Terminator::Return(Some(marked)));
        self.program.functions[function].body = Some(out.finish());
    }
}

impl Emitter<'_, '_> {
    /// Notes that a proof of the code at hand needs these flavours in the place of the stand-in.
    pub(super) fn observe_stand_in(&mut self, stand_in: &Ty, flavours: &[Flavour]) {
        let TyKind::StandIn { index, .. } = *stand_in.kind() else { return };
        let cx = &mut *self.cx;
        cx.observed_mut(stand_in).flavours.extend(flavours);
        if !cx.observations.notes.contains_key(&index) {
            let function = cx.program.declare_function("a use of a parameter's layout");
            cx.define_note(function, None);
            cx.observations.notes.insert(index, (stand_in.clone(), function));
        }
        self.out.call(None, Operand::Function(cx.observations.notes[&index].1), Vec::new(), None);
    }

    /// The size or the alignment of a value, marked if it would differ for other stand-ins.
    pub(super) fn measure(
        &mut self,
        ty: &Ty,
        quantity: Quantity,
        metadata: Option<Operand>,
    ) -> Lowered<Operand> {
        let ty = self.cx.peel(ty);
        let count = match ty.kind() {
            TyKind::Array(element, length) => Some((element, self.array_length(length)?)),
            TyKind::Slice(element) => metadata.map(|length| (element, length)),
            _ => None,
        };
        let is_open = !self.cx.inline_stand_ins(&ty).is_empty();
        match count.filter(|_| is_open || self.cx.has_room(&ty)) {
            Some((element, count)) => {
                let each = self.measure(element, quantity, None)?;
                let is_size = quantity == Quantity::Size;
                return Ok(if is_size { self.word_op(BinaryOp::Mul, count, each) } else { each });
            }
            None if quantity == Quantity::Size && self.cx.has_room(&ty) => {
                return Err(super::reason!(
                    "the size of `{}` for every length",
                    self.cx.store.display(&ty)
                ));
            }
            None => {}
        }
        let (size, align) = self.dynamic_layout(&ty, metadata)?;
        let value = [size, align][quantity as usize];
        if !is_open || value == Operand::Const(0) {
            return Ok(value);
        }
        if metadata.is_some() {
            let mixed = Operand::Const(Measure::encode(Some(Measure::MIXED)));
            return Ok(self.word_op(BinaryOp::Measured, value, mixed));
        }
        let cx = &mut *self.cx;
        let known = cx.observations.markers.iter().position(|it| (&it.0, it.1) == (&ty, quantity));
        let index = known.unwrap_or_else(|| {
            let function = cx.program.declare_function("the layout of a parameter");
            cx.observations.markers.push((ty.clone(), quantity, function));
            cx.define_marker(cx.observations.markers.len() - 1);
            cx.observations.markers.len() - 1
        });
        let dest = self.out.register(cx.word);
        self.out.call(
            Some(dest),
            Operand::Function(cx.observations.markers[index].2),
            Vec::new(),
            None,
        );
        Ok(dest.into())
    }
}
