//! Steps on *handles*: values that share memory, as `Rc` and `Weak` do, or as the guards of a lock do.
//!
//! A context keeps any number of them in a [pool](pool). A step takes some out, and is from there on
//! like any other. Each handle that nothing borrows at its end goes back to the pool of its kin.

mod family;
mod pool;

use std::collections::BTreeSet;
use std::rc::Rc;

use shapecheck_ir::{BinaryOp, BlockId, FunctionBuilder, Op, Operand};

pub use self::family::Family;
use self::pool::Pool;
use super::context::{ContextId, Hold, Kind, Loan, Variable};
use super::instances::Call;
use super::scene::{Id, Scene, State};
use super::steps::Heading;
use super::story::Phrase;
use super::{Access, Writer, give_up_proof};
use crate::api::{is_raw_pointer, mutability, peel};
use crate::lowering::{Lowered, Place};
use crate::model::Ty;

/// Each further handle multiplies the ways in which they can be related.
const MOST_HANDLES: usize = 3;
/// So many make a count of one byte overflow.
const BURST: u128 = 256;

/// For each further handle that a call takes, its position and its pool. Pool 0 is the subject's.
pub type Way = Vec<(usize, usize)>;

impl Writer<'_, '_> {
    fn pool(&self, scene: &Scene, id: Id) -> Pool {
        let live = scene.get(id);
        let family = self.family_with_pool(&live.variable.ty).expect("each pool is of a family");
        Pool { family, place: live.place.clone(), name: live.spelling.clone() }
    }

    pub(super) fn bound_pool(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &Scene,
        id: Id,
    ) -> Lowered<()> {
        self.bound_counts(out, &self.pool(scene, id))
    }

    pub(super) fn act_on_pool(
        &mut self,
        start: ContextId,
        scene: &Scene,
        (index, id): (usize, Id),
    ) {
        let family = self.pool(scene, id).family;
        if scene.hold(id).is_none() {
            let heading = Heading {
                is_ending: true,
                is_obligation: false,
                ..self.type_heading("drop every", &family.members[0].ty)
            };
            self.step(Some(start), heading, |writer, out, mut scene, ids| {
                let pool = writer.pool(&scene, ids[index]);
                writer.narrate(out, format!("drop({});", pool.name));
                writer.drain(out, &pool)?;
                scene.change_component(ids[index]);
                writer.remove(out, &mut scene, ids[index]);
                writer.consume(out, scene)
            });
        }
        if scene.hold(id).is_none() && !scene.get(id).variable.loans.is_empty() {
            let heading = Heading {
                is_ending: true,
                ..self.type_heading("forget every", &family.members[0].ty)
            };
            self.step(Some(start), heading, |writer, out, mut scene, ids| {
                let (pool, occupied) = (writer.pool(&scene, ids[index]), out.block());
                writer.require_empty(out, &pool, occupied)?;
                let mut empty = scene.clone();
                writer.narrate(out, format!("drop({});", pool.name));
                empty.change_component(ids[index]);
                writer.remove(out, &mut empty, ids[index]);
                writer.consume(out, empty)?;
                out.switch_to(occupied);
                writer.forget(out, &mut scene, ids[index]);
                writer.consume(out, scene)
            });
        }
        let has_item = !scene.free(|it| matches!(it.variable.kind, Kind::Item { .. })).is_empty();
        for ty in family.types() {
            let heading = Heading { is_ending: false, ..self.drop_heading(ty) };
            self.step(Some(start), heading, |writer, out, mut scene, ids| {
                let handle = writer.take_handle(out, &mut scene, ids[index], ty)?;
                writer.drop_variable(out, &mut scene, handle)?;
                writer.consume(out, scene)
            });
            for (entry, position) in self.methods(ty, Access::Owned, true) {
                if has_item && !self.may_interfere(entry, position, scene) {
                    continue;
                }
                let pattern = peel(&self.api.entries[entry].signature.inputs[position]);
                match self.calls(entry, Some((pattern, ty))) {
                    Ok(calls) => calls
                        .iter()
                        .for_each(|call| self.call_on_pool(start, index, &family, call, position)),
                    Err(unfit) => self.fail_step(Some(start), entry, unfit),
                }
            }
        }
    }

    fn call_on_pool(
        &mut self,
        start: ContextId,
        index: usize,
        family: &Family,
        call: &Call,
        position: usize,
    ) {
        let ty = peel(&call.callee.inputs[position]);
        let heading = Heading { is_reader: false, ..self.entry_heading(call.entry, Some(call)) };
        for way in ways(family, call, position) {
            self.step(Some(start), heading.clone(), |writer, out, mut scene, ids| {
                let handle = writer.take_handle(out, &mut scene, ids[index], ty)?;
                writer.call_with_handles(out, scene, call, (position, handle), &way)
            });
        }
        let is_clone = call.callee.inputs == [Ty::reference(false, ty.clone())]
            && family.has(&call.callee.output);
        if is_clone && self.contexts.all[start].len() == 1 && self.adds_bytes(call) {
            self.step(
                Some(start),
                Heading { is_obligation: false, ..heading },
                |writer, out, scene, ids| writer.burst(out, scene, ids[index], call),
            );
        }
    }

    /// Every way to relate the other handles of a call to its subject, if that is out of a pool.
    pub(super) fn ways_to_pass_handles(
        &mut self,
        call: &Call,
        position: usize,
        subject: &Variable,
    ) -> Vec<Way> {
        match self
            .family_of(&subject.ty)
            .filter(|_| subject.loans.iter().any(|it| it.hold == Hold::Member))
        {
            Some(family) => ways(&family, call, position),
            None => vec![Vec::new()],
        }
    }

    pub(super) fn call_with_handles(
        &mut self,
        out: &mut FunctionBuilder,
        mut scene: Scene,
        call: &Call,
        subject: (usize, Id),
        way: &Way,
    ) -> Lowered<()> {
        if way.len() >= MOST_HANDLES {
            return Err(format!("it takes more than {MOST_HANDLES} handles").into());
        }
        let own = scene.get(subject.1).variable.loans.iter().find(|it| it.hold == Hold::Member);
        let (mut pools, mut given) = (Vec::from_iter(own.map(|it| it.lender)), vec![subject]);
        for &(position, pool) in way {
            let ty = peel(&call.callee.inputs[position]);
            if pool == pools.len() {
                let family = self.pool(&scene, pools[0]).family;
                pools.push(self.produce_pool(out, &mut scene, &family)?);
            }
            given.push((position, self.take_handle(out, &mut scene, pools[pool], ty)?));
        }
        self.call(out, scene, call, &given)
    }

    fn produce_pool(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        family: &Family,
    ) -> Lowered<Id> {
        if family.is_borrowing {
            return Err(format!(
                "it takes a second `{}`, which may borrow from anything",
                family.name
            )
            .into());
        }
        let home = self.context_id(vec![Variable::new(family.pool.clone(), Kind::Pool)])?;
        Ok(self.produce_context(out, scene, home, false)?[0])
    }

    /// Any handle, with the pool that it is out of.
    pub(super) fn produce_handle(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        family: &Family,
        ty: &Ty,
    ) -> Lowered<Id> {
        let pool = self.produce_pool(out, scene, family)?;
        let count = self.count(out, &self.pool(scene, pool), ty)?;
        let has_one =
            out.compare(shapecheck_ir::Comparison::Ne, pool::COUNT_SIZE, count, Operand::Const(0));
        out.emit(Op::Assume(has_one));
        self.take_out(out, scene, pool, ty)
    }

    /// If the pool has no such handle, the step does nothing.
    fn take_handle(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        pool: Id,
        ty: &Ty,
    ) -> Lowered<Id> {
        let lacking = out.block();
        self.require_handles(out, &self.pool(scene, pool), ty, 1, lacking)?;
        let next = out.current();
        out.switch_to(lacking);
        self.consume(out, scene.clone())?;
        out.switch_to(next);
        self.take_out(out, scene, pool, ty)
    }

    fn take_out(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        id: Id,
        ty: &Ty,
    ) -> Lowered<Id> {
        let pool = self.pool(scene, id);
        if pool.family.calls_back {
            let name = &pool.family.name;
            let text = format!(
                "the destructors and other code that a `{name}` calls back use no handle that shares its memory"
            );
            out.emit(Op::Assumption(text.into()));
        }
        let mut variable = Variable::new(ty.clone(), Kind::Abstract);
        for slot in self.borrowing_slots(&variable) {
            variable
                .loans
                .extend(scene.get(id).variable.loans.iter().map(|&loan| Loan { slot, ..loan }));
        }
        variable.loans.insert(Loan { lender: id, slot: None, hold: Hold::Member });
        let spelling = format!("{}.pop().unwrap()", pool.list(ty));
        let handle = self.declare(out, scene, variable, Some(&spelling))?;
        self.name(out, scene, handle);
        let value = self.take_specimen(out, &pool, ty)?;
        self.lowerer.emitter(out).assign(&scene.get(handle).place, &value)?;
        match scene.original.is_none() && pool.family.has_tallies {
            true => scene.original = Some(value),
            false => self.lowerer.emitter(out).leave(&value),
        }
        scene.change(id);
        Ok(handle)
    }

    /// Puts each handle that nothing borrows into a pool.
    pub(super) fn return_handles(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
    ) -> Lowered<()> {
        let mut handles = scene
            .free(|it| it.variable.kind == Kind::Abstract && mutability(&it.variable.ty).is_none());
        // Those that were taken out go first, so that the pool is theirs again.
        handles.sort_by_key(|&id| scene.get(id).state == State::New);
        for id in handles {
            let live = scene.get(id).clone();
            let Some(family) = self.family_of(&live.variable.ty) else { continue };
            let loans = live.variable.loans.iter().filter(|it| it.hold != Hold::Member);
            let loans: BTreeSet<Loan> = loans.map(|&loan| Loan { slot: None, ..loan }).collect();
            // A pool keeps its lenders alive, so it cannot hold what may outlive them.
            if loans.iter().any(|it| it.hold == Hold::Mutable) || self.may_drop_late(&live.variable)
            {
                continue;
            }
            let variable = Variable { loans, ..Variable::new(family.pool.clone(), Kind::Pool) };
            let pools = scene.ids(|it| it.variable == variable && it.state != State::Held);
            self.check_invariant(out, &live.place)?;
            self.put_back(out, scene, id, variable, &pools)?;
            self.remove(out, scene, id);
        }
        Ok(())
    }

    /// Adds a handle to the one of `pools` that it belongs to, or else to an empty one.
    fn put_back(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &mut Scene,
        id: Id,
        variable: Variable,
        pools: &[Id],
    ) -> Lowered<()> {
        let handle = scene.get(id).clone();
        // Guards that borrow from one value have one context, and so one pool.
        let has_spare = pools.is_empty() || variable.loans.is_empty();
        let mut pools = pools.to_vec();
        let known = pools.len();
        if has_spare {
            let is_guard = !variable.loans.is_empty();
            pools.push(self.declare(out, scene, variable, None)?);
            let spare = self.pool(scene, pools[known]);
            self.empty_pool(out, &spare)?;
            if is_guard {
                scene.change_component(pools[known]);
            }
        }
        let (homes, end): (Vec<BlockId>, _) =
            ((0..=known).map(|_| out.block()).collect(), out.block());
        for (&pool, &home) in pools[..known].iter().zip(&homes) {
            self.test_kinship(out, &self.pool(scene, pool), &handle.place, home)?;
        }
        if known > 0 {
            let first = self.pool(scene, pools[0]);
            self.require_empty(out, &first, homes[known])?;
            // A pool is not free for another family while one of its handles is out on loan.
            let is_member = |loan: &Loan| loan.hold == Hold::Member && loan.lender == pools[0];
            let members = scene.ids(|it| it.variable.loans.iter().any(is_member));
            let lent =
                members.into_iter().find(|&it| has_spare && scene.hold(it) == Some(Hold::Shared));
            if let Some(lent) =
                lent.map(|it| scene.get(it).place.clone()).filter(|it| first.family.has(&it.ty))
                && let Some(is_kin) = self.point_alike(out, &first, [&handle.place, &lent])?
            {
                let kin = out.block();
                out.branch(is_kin, 1, kin, homes[known]);
                out.switch_to(kin);
            }
            if let Some(original) = scene.original.as_ref().filter(|it| first.family.has(&it.ty)) {
                self.start_anew(out, &first, &handle.place, original)?;
            }
        }
        out.jump(homes[0]);
        for (index, home) in homes.into_iter().enumerate() {
            out.switch_to(home);
            match pools.get(index) {
                Some(&id) => {
                    let pool = self.pool(scene, id);
                    if index == known {
                        self.narrate(out, pool.declaration());
                    }
                    self.add(out, &pool, &handle.place)?;
                    self.narrate(out, pool.push(&handle.place.ty, &handle.spelling));
                    scene.change(id);
                }
                None => {
                    let name = self.store.display(&handle.place.ty);
                    give_up_proof(
                        out,
                        format!(
                            "it leaves values of `{name}` that borrow from one value and differ"
                        ),
                    );
                    self.narrate(out, format!("std::mem::forget({});", handle.spelling));
                    out.emit(Op::ExcuseLeaks);
                }
            }
            out.jump(end);
        }
        out.switch_to(end);
        Ok(())
    }

    /// Goes to `end` if the component is just an empty pool, which it ends.
    pub(super) fn skip_if_empty(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &Scene,
        component: &BTreeSet<Id>,
        end: BlockId,
    ) -> Lowered<()> {
        let Some(&id) = component
            .first()
            .filter(|&&id| component.len() == 1 && scene.get(id).variable.kind == Kind::Pool)
        else {
            return Ok(());
        };
        let occupied = out.block();
        self.require_empty(out, &self.pool(scene, id), occupied)?;
        self.end_block(out, scene.get(id).block);
        out.jump(end);
        out.switch_to(occupied);
        Ok(())
    }

    /// Counts the handle that a call such as `into_raw` has turned into a pointer.
    pub(super) fn tally_handle(
        &mut self,
        out: &mut FunctionBuilder,
        scene: &Scene,
        call: &Call,
        result: &Place,
    ) -> Lowered<()> {
        let ([input], Some(&id)) =
            (&call.callee.inputs[..], scene.ids(|it| it.variable.kind == Kind::Pool).first())
        else {
            return Ok(());
        };
        let pool = self.pool(scene, id);
        if pool.family.has(input) && is_raw_pointer(self.store, &result.ty) {
            self.add_to_tally(out, &pool, input, result)?;
        }
        Ok(())
    }

    /// Drops all the handles. One order will do, since other steps drop them one at a time.
    fn drain(&mut self, out: &mut FunctionBuilder, pool: &Pool) -> Lowered<()> {
        for ty in pool.family.types() {
            let (head, done) = (out.block(), out.block());
            out.jump(head);
            out.switch_to(head);
            self.require_handles(out, pool, ty, 1, done)?;
            let handle = self.take_specimen(out, pool, ty)?;
            self.drop_value(out, &handle)?;
            self.lowerer.emitter(out).leave(&handle);
            out.jump(head);
            out.switch_to(done);
        }
        Ok(())
    }

    /// Makes so many handles at once that a count of one byte overflows. A proof covers that anyway,
    /// but a run would never get there a call at a time.
    fn burst(
        &mut self,
        out: &mut FunctionBuilder,
        scene: Scene,
        id: Id,
        call: &Call,
    ) -> Lowered<()> {
        let (pool, ty) = (self.pool(&scene, id), peel(&call.callee.inputs[0]));
        let [head, belongs, panicked, end] = [(); 4].map(|()| out.block());
        self.require_handles(out, &pool, ty, 1, end)?;
        let handle = self.look_at(out, &pool, ty)?;
        let argument =
            self.lend(out, &handle, false, Phrase::new(format!("{}[0]", pool.list(ty))))?;
        self.narrate(out, format!("for _ in 0..{BURST} {{"));
        self.narrate_call(out, call, std::slice::from_ref(&argument), "result");
        self.narrate(out, pool.push(&call.callee.output, "result") + " }");
        let left = out.register(2);
        out.emit(Op::Assign { dest: left, value: Operand::Const(BURST) });
        out.jump(head);

        out.switch_to(head);
        let mut emitter = self.lowerer.emitter(out);
        let result = emitter.variable(&call.callee.output, None)?;
        emitter.call(&call.callee, &[argument.place], &result, Some(panicked))?;
        self.test_kinship(out, &pool, &result, belongs)?;
        self.drop_value(out, &result)?;
        out.jump(end);
        out.switch_to(belongs);
        self.add(out, &pool, &result)?;
        self.lowerer.emitter(out).leave(&result);
        let rest = out.binary(BinaryOp::Sub, 2, left.into(), Operand::Const(1));
        out.emit(Op::Assign { dest: left, value: rest });
        out.branch(rest, 2, head, end);

        out.switch_to(panicked);
        self.narrate(out, "// One of those calls panics, and the panic is caught.");
        out.jump(end);
        out.switch_to(end);
        self.consume(out, scene)
    }

    pub(super) fn family_with_pool(&self, ty: &Ty) -> Option<Rc<Family>> {
        self.pools.get(ty).cloned()
    }
}

fn ways(family: &Family, call: &Call, subject: usize) -> Vec<Way> {
    let others = (0..call.callee.inputs.len())
        .filter(|&at| at != subject && family.has(peel(&call.callee.inputs[at])));
    others.take(MOST_HANDLES).fold(vec![Vec::new()], |ways: Vec<Way>, position| {
        let extend = |way: Way| {
            let pools = way.iter().map(|it| it.1).max().unwrap_or(0) + 1;
            (0..=pools).map(move |pool| [&way[..], &[(position, pool)]].concat())
        };
        ways.into_iter().flat_map(extend).collect()
    })
}
