//! One call on handles: where they come from, and where those that are left go.
//!
//! A call may involve several pools. They must be separate afterwards, and then the client goes on
//! with any one of them and drops the others.

use shapecheck_ir::{BlockId, ChoiceKind, FunctionBuilder, FunctionId, Op};

use super::Task;
use super::family::Family;
use super::lending::{HELD, Loan};
use super::pool::{self, Pool};
use crate::client::arguments::{Argument, Borrowed};
use crate::client::calls::Call;
use crate::client::roots::choose;
use crate::client::routines::Heading;
use crate::client::story::Phrase;
use crate::client::{Access, Client};
use crate::lowering::{Lowered, Place};
use crate::model::{Ty, TyKind};
use crate::survey::{Need, Tie, adt_of, is_raw_pointer, leaves, peel};

/// Each further handle multiplies the ways in which they can be related.
const MAX_HANDLES: usize = 3;

/// Where a handle that is passed comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    /// Pool 0 is the client's own. The others are made for the call.
    Pool(usize),
    /// It is the very handle that an earlier shared reference refers to, by its place among the handles.
    Alias(usize),
}

/// A handle that is passed.
pub(super) struct Passed {
    pub position: usize,
    pub place: Place,
    pub access: Access,
    pub pool: usize,
    pub spelling: String,
}

pub(super) struct Step<'a> {
    pub call: &'a Call,
    /// The client's own, those made for the call, and a spare one for each handle that may be left.
    pub pools: Vec<Pool<'a>>,
    first_spare: usize,
    pub handles: Vec<Passed>,
    /// The bytes that the first handle had before the call, if the family keeps tallies.
    original: Option<Place>,
    /// The position of the handle that the result borrows.
    pub lender: Option<usize>,
    /// What an earlier call has lent and the client still holds.
    pub loan: Option<&'a Loan>,
    pub written: Option<&'a Place>,
}

fn access(input: &Ty) -> Access {
    match input.kind() {
        TyKind::Ref { mutable: false, .. } => Access::Shared,
        TyKind::Ref { mutable: true, .. } => Access::Mutable,
        _ => Access::Owned,
    }
}

/// Every way to relate handles of these types. Without a loan all pools are alike, so the first
/// handle may as well come from the client's own.
fn sources(inputs: &[&Ty], has_loan: bool) -> Vec<Vec<Source>> {
    let mut ways = vec![Vec::new()];
    for (index, input) in inputs.iter().enumerate() {
        let extend = |way: Vec<Source>| {
            let last = if index == 0 && !has_loan { 0 } else { pool_count(&way) };
            let aliases = (0..index).filter(|&earlier| {
                access(input) == Access::Shared
                    && inputs[earlier] == *input
                    && matches!(way[earlier], Source::Pool(_))
            });
            let next = (0..=last).map(Source::Pool).chain(aliases.map(Source::Alias));
            next.map(|source| [&way[..], &[source]].concat()).collect::<Vec<_>>()
        };
        ways = ways.into_iter().flat_map(extend).collect();
    }
    ways.retain(|way| way.is_empty() || way.contains(&Source::Pool(0)));
    ways
}

fn pool_count(sources: &[Source]) -> usize {
    (1..).find(|&index| !sources.contains(&Source::Pool(index))).unwrap_or(1)
}

impl Client<'_, '_> {
    /// The routines that call the family's constructors, or else its operations.
    pub(super) fn steps(
        &mut self,
        family: &Family,
        loan: Option<&Loan>,
        constructs: bool,
    ) -> Vec<FunctionId> {
        let mut steps = Vec::new();
        for call in &family.calls {
            let positions = family.positions(call);
            if positions.is_empty() != constructs {
                continue;
            }
            let inputs = positions.iter().take(MAX_HANDLES).map(|&at| &call.callee.inputs[at]);
            for way in sources(&inputs.collect::<Vec<_>>(), loan.is_some()) {
                let task = Task::Step(call.callee.id, way.clone(), loan.cloned());
                steps.push(self.task(
                    family,
                    task,
                    Heading::of(call),
                    |client, out, main, written| {
                        if positions.len() > MAX_HANDLES {
                            return Err(
                                format!("more than {MAX_HANDLES} handles in one call").into()
                            );
                        }
                        let main =
                            Pool { place: main.place.clone(), name: main.name.clone(), family };
                        let step = Step {
                            call,
                            pools: vec![main],
                            first_spare: pool_count(&way),
                            handles: Vec::new(),
                            original: None,
                            lender: client.lender_among(call, &positions),
                            loan,
                            written,
                        };
                        client.step(out, step, &way)
                    },
                ));
            }
        }
        steps
    }

    fn step(
        &mut self,
        out: &mut FunctionBuilder,
        mut step: Step,
        sources: &[Source],
    ) -> Lowered<()> {
        let (call, family) = (step.call, step.pools[0].family);
        let (settle, end) = (out.block(), out.block());
        self.require_sources(out, &step, sources, 0, end)?;
        let is_mutable =
            |&position: &usize| access(&call.callee.inputs[position]) == Access::Mutable;
        let spares = family.positions(call).into_iter().filter(is_mutable).count()
            + leaves(self.store, &call.callee.output).iter().filter(|ty| family.has(ty)).count();
        for index in 1..step.first_spare + spares {
            let pool = self.new_pool(out, family, &format!("others{index}"))?;
            if index < step.first_spare {
                self.narrate(out, format!("let mut {} = {{", pool.name));
                self.grow(out, &pool)?;
                self.narrate(out, format!("{} }};", pool::MAIN));
            }
            step.pools.push(pool);
        }
        for index in 0..step.first_spare {
            self.bound_counts(out, &step.pools[index])?;
            if index > 0 {
                self.require_sources(out, &step, sources, index, settle)?;
            }
        }
        self.take_handles(out, &mut step, sources)?;
        self.call_on_handles(out, &step)?;
        out.jump(settle);

        out.switch_to(settle);
        for pool in &step.pools[1..] {
            let (occupied, next) = (out.block(), out.block());
            self.require_empty(out, pool, occupied)?;
            out.jump(next);
            out.switch_to(occupied);
            // The same call is made with no loan too, and then the client may go on with this pool.
            if step.loan.is_none() {
                let blocks = choose(out, ChoiceKind::Even, 2);
                out.switch_to(blocks[1]);
                self.swap_pools(out, &step.pools[0], pool)?;
                out.jump(blocks[0]);
                out.switch_to(blocks[0]);
            }
            self.drain(out, pool)?;
            out.jump(next);
            out.switch_to(next);
        }
        out.jump(end);
        out.switch_to(end);
        Ok(())
    }

    /// Goes to `otherwise` unless the pool has the handles that the call takes from it.
    fn require_sources(
        &mut self,
        out: &mut FunctionBuilder,
        step: &Step,
        sources: &[Source],
        index: usize,
        otherwise: BlockId,
    ) -> Lowered<()> {
        let pool = &step.pools[index];
        for ty in pool.family.types() {
            let passed = pool.family.positions(step.call).into_iter().zip(sources);
            let accesses: Vec<Access> = passed
                .map(|(position, source)| (&step.call.callee.inputs[position], source))
                .filter(|(input, source)| peel(input) == ty && **source == Source::Pool(index))
                .map(|(input, _)| access(input))
                .collect();
            // A handle that is borrowed can at most be one of those that are looked at.
            let is_reserved = step.loan.is_some_and(|loan| {
                index == 0
                    && loan.handle == *ty
                    && (loan.is_mutable || !accesses.contains(&Access::Shared))
            });
            if !accesses.is_empty() {
                let least = accesses.len() as u64 + u64::from(is_reserved);
                self.require_handles(out, pool, ty, least, otherwise)?;
            }
        }
        Ok(())
    }

    fn take_handles(
        &mut self,
        out: &mut FunctionBuilder,
        step: &mut Step,
        sources: &[Source],
    ) -> Lowered<()> {
        let positions = step.pools[0].family.positions(step.call);
        for (count, (&position, &source)) in positions.iter().zip(sources).enumerate() {
            let input = &step.call.callee.inputs[position];
            let (ty, access) = (peel(input), access(input));
            let index = match source {
                Source::Pool(index) => index,
                Source::Alias(earlier) => {
                    let earlier = &step.handles[earlier];
                    let (place, spelling) = (earlier.place.clone(), earlier.spelling.clone());
                    step.handles.push(Passed {
                        position,
                        place,
                        access,
                        pool: earlier.pool,
                        spelling,
                    });
                    continue;
                }
            };
            let pool = &step.pools[index];
            if count == 0
                && pool.family.calls.iter().any(|call| self.gives_up_handle(pool.family, call))
            {
                step.original = Some(self.look_at(out, pool, ty)?);
            }
            let is_held = step.lender == Some(position) && step.loan.is_none();
            let mut spelling = match count {
                _ if is_held => HELD.to_owned(),
                0 => self.variable_name(ty),
                _ => format!("other{count}"),
            };
            let place = if access == Access::Shared {
                let list = pool.list(ty);
                let is_alike = |other: &&Passed| {
                    (other.access, other.pool, &other.place.ty) == (access, index, ty)
                        && other.spelling != HELD
                };
                let at = step.handles.iter().filter(is_alike).count();
                if is_held {
                    self.narrate(out, format!("let {HELD} = {list}.pop().unwrap();"));
                } else if step
                    .loan
                    .is_some_and(|loan| index == 0 && loan.handle == *ty && !loan.is_mutable)
                {
                    spelling = format!("{list}.get({at}).unwrap_or(&{HELD})");
                } else {
                    spelling = format!("{list}[{at}]");
                }
                self.look_at(out, pool, ty)?
            } else {
                self.take_out(out, pool, ty, &spelling)?
            };
            step.handles.push(Passed { position, place, access, pool: index, spelling });
        }
        Ok(())
    }

    fn call_on_handles(&mut self, out: &mut FunctionBuilder, step: &Step) -> Lowered<()> {
        let (call, family) = (step.call, step.pools[0].family);
        call.assumptions.iter().for_each(|assumption| out.emit(Op::Assumption(assumption.clone())));
        self.check_handle_callbacks(out, step);
        let makes_handle = leaves(self.store, &call.callee.output).iter().any(|ty| family.has(ty));
        let (mut arguments, mut borrowed) = (Vec::new(), Vec::new());
        for (position, ty) in call.callee.inputs.iter().enumerate() {
            arguments.push(match step.handles.iter().find(|handle| handle.position == position) {
                Some(Passed { place, access: Access::Owned, spelling, .. }) => {
                    Argument { place: place.clone(), phrase: Phrase::new(spelling) }
                }
                Some(Passed { place, access, spelling, .. }) => {
                    if self.borrows_for_ever(call, position) {
                        return Err("a handle that is borrowed for good".into());
                    }
                    self.lend(out, place, *access == Access::Mutable, Phrase::new(spelling))?
                }
                None => {
                    let need = match self.lifetimes(call, |lifetimes| lifetimes.need(position)) {
                        Need::Result if makes_handle => Need::Ever,
                        need => need,
                    };
                    self.argument(out, call, position, ty, need, &mut borrowed)?
                }
            });
        }
        let name = self.narrate_call(out, call, &arguments, None);
        let (panicked, end) = (out.block(), out.block());
        let mut emitter = self.lowerer.emitter(out);
        let result = emitter.variable(&call.callee.output, None)?;
        let places: Vec<Place> = arguments.into_iter().map(|argument| argument.place).collect();
        emitter.call(&call.callee, &places, &result, Some(panicked))?;

        if self.gives_up_handle(family, call) {
            let Passed { pool, place, .. } = &step.handles[0];
            self.add_to_tally(out, &step.pools[*pool], &place.ty, &result)?;
        }
        let mut spare = self.put_back(out, step, step.lender)?;
        self.for_each_leaf(out, &result, &name, &mut |client, out, leaf, spelling| {
            if family.has(&leaf.ty) {
                client.put(out, step, leaf, Some(spelling), spare)?;
                spare += 1;
            }
            Ok(())
        })?;
        self.separate_pools(out, step, &borrowed)?;
        let (early, late): (Vec<_>, Vec<_>) =
            borrowed.iter().partition(|each| each.need == Need::Call);
        for each in early {
            if self.survey.is_abstract(&each.place.ty) && !self.is_plain(&result.ty) {
                self.require_separate(out, call, &result, &each.place)?;
            }
            self.release_argument(out, call, each)?;
        }
        self.use_lent(out, step, &result, &name, !late.is_empty())?;
        late.into_iter().try_for_each(|each| self.release_argument(out, call, each))?;
        out.jump(end);

        out.switch_to(panicked);
        self.narrate(out, "// That call panics, and the panic is caught.");
        self.put_back(out, step, None)?;
        self.separate_pools(out, step, &borrowed)?;
        borrowed.iter().try_for_each(|each| self.release_argument(out, call, each))?;
        out.jump(end);
        out.switch_to(end);
        Ok(())
    }

    /// Puts back the handles that were borrowed, and gives the next spare pool. The pool of the one
    /// at `lender` becomes the client's own.
    fn put_back(
        &mut self,
        out: &mut FunctionBuilder,
        step: &Step,
        lender: Option<usize>,
    ) -> Lowered<usize> {
        let mut spare = step.first_spare;
        for handle in &step.handles {
            let is_lender = lender == Some(handle.position);
            match handle.access {
                Access::Owned => {}
                Access::Mutable => {
                    self.put(
                        out,
                        step,
                        &handle.place,
                        (!is_lender).then_some(&handle.spelling),
                        spare,
                    )?;
                    spare += 1;
                }
                Access::Shared => {
                    self.check_invariant(out, &handle.place, Some(step.call))?;
                    if is_lender && handle.pool != 0 && step.loan.is_none() {
                        self.swap_pools(out, &step.pools[0], &step.pools[handle.pool])?;
                    } else if lender.is_none()
                        && step.lender == Some(handle.position)
                        && step.loan.is_none()
                    {
                        self.narrate(out, step.pools[handle.pool].push(&handle.place.ty, HELD));
                    }
                }
            }
        }
        Ok(spare)
    }

    /// Adds a handle to the pool that it belongs to, or else to an empty one. One with no spelling
    /// is a lender, which the story puts back later.
    fn put(
        &mut self,
        out: &mut FunctionBuilder,
        step: &Step,
        handle: &Place,
        spelling: Option<&str>,
        spare: usize,
    ) -> Lowered<()> {
        self.check_invariant(out, handle, Some(step.call))?;
        let homes: Vec<BlockId> = (0..=spare).map(|_| out.block()).collect();
        for (pool, &home) in step.pools[..spare].iter().zip(&homes) {
            self.test_kinship(out, pool, handle, home)?;
        }
        self.require_empty(out, &step.pools[0], homes[spare])?;
        if let Some(original) = &step.original {
            self.start_anew(out, &step.pools[0], handle, original)?;
        }
        out.jump(homes[0]);
        let end = out.block();
        for (index, (pool, home)) in step.pools.iter().zip(homes).enumerate() {
            out.switch_to(home);
            if index == spare {
                self.narrate(out, pool.declaration());
            }
            self.add(out, pool, handle)?;
            if let Some(spelling) = spelling {
                self.narrate(out, pool.push(&handle.ty, spelling));
            } else if index != 0 && step.loan.is_none() {
                self.swap_pools(out, &step.pools[0], pool)?;
            }
            out.jump(end);
        }
        out.switch_to(end);
        Ok(())
    }

    fn separate_pools(
        &mut self,
        out: &mut FunctionBuilder,
        step: &Step,
        borrowed: &[Borrowed],
    ) -> Lowered<()> {
        let reason = format!(
            "it leaves handles of `{}` that differ from each other and may share memory",
            step.pools[0].family.name
        );
        for (index, pool) in step.pools.iter().enumerate() {
            for other in &step.pools[..index] {
                let mut emitter = self.lowerer.emitter(out);
                let (left, right) = (emitter.address(&pool.place)?, emitter.address(&other.place)?);
                out.emit(Op::RequireSeparate { left, right, reason: reason.as_str().into() });
            }
            for each in borrowed
                .iter()
                .filter(|each| each.place.ty.any(&mut |part| self.survey.is_abstract(part)))
            {
                self.require_separate(out, step.call, &each.place, &pool.place)?;
            }
        }
        Ok(())
    }

    /// Whether the call has the signature of `into_raw`.
    fn gives_up_handle(&self, family: &Family, call: &Call) -> bool {
        matches!(&call.callee.inputs[..], [input] if family.has(input))
            && is_raw_pointer(self.store, &call.callee.output)
    }

    fn lender_among(&self, call: &Call, positions: &[usize]) -> Option<usize> {
        let lends = |&position: &usize| {
            self.lifetimes(call, |lifetimes| lifetimes.tie(position)) != Tie::Free
        };
        positions
            .iter()
            .copied()
            .find(lends)
            .filter(|&at| access(&call.callee.inputs[at]) != Access::Owned)
    }

    /// Takes apart tuples, `Option`s and `Result`s, as [`leaves`] does their types.
    pub(super) fn for_each_leaf(
        &mut self,
        out: &mut FunctionBuilder,
        place: &Place,
        spelling: &str,
        visit: &mut dyn FnMut(&mut Self, &mut FunctionBuilder, &Place, &str) -> Lowered<()>,
    ) -> Lowered<()> {
        if leaves(self.store, &place.ty) == [place.ty.clone()] {
            return visit(self, out, place, spelling);
        }
        let layout = self.lowerer.layout(&place.ty)?;
        let variants = match adt_of(&place.ty) {
            Some(_) => self.lowerer.emitter(out).match_variant(place)?,
            None => vec![(0, out.current())],
        };
        let end = out.block();
        for (variant, block) in variants {
            out.switch_to(block);
            for index in 0..layout.fields[variant].len() {
                let field = self.lowerer.emitter(out).field(place, variant, index)?;
                let spelling = self.spell_field(&place.ty, spelling, variant, index);
                self.for_each_leaf(out, &field, &spelling, visit)?;
            }
            out.jump(end);
        }
        out.switch_to(end);
        Ok(())
    }
}
