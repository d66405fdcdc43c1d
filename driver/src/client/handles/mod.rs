//! The client of a family of handles: types whose values share memory, as `Rc` and `Weak` do.
//!
//! It keeps any number of handles of each type in a [pool](pool). Its loop takes some out, calls a
//! method on them, and puts back every handle that is left.

mod burst;
mod effects;
mod family;
mod lending;
mod pool;
mod step;

use shapecheck_ir::{ChoiceKind, FunctionBuilder, FunctionId, Op};

pub use self::family::Family;
use self::lending::Loan;
use self::pool::Pool;
use self::step::Source;
use super::roots::choose;
use super::routines::{Heading, Routine};
use super::{Access, Client, Lender, Subject, Target};
use crate::lowering::{Lowered, Place};
use crate::model::Ty;

/// The routines of a family, whose subject is a pool.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Task {
    Grow,
    Shuffle(Option<Loan>),
    Drain,
    /// By the callee.
    Step(FunctionId, Vec<Source>, Option<Loan>),
    Burst(FunctionId),
}

impl Client<'_, '_> {
    /// Does all that may be done with a family, from its first handle to its last.
    pub(super) fn use_family(&mut self, out: &mut FunctionBuilder, family: &Family) -> Lowered<()> {
        let pool = self.new_pool(out, family, pool::MAIN)?;
        self.grow(out, &pool)?;
        self.drain(out, &pool)
    }

    /// Goes on with a handle that shares nothing yet, until no handle of its family is left.
    pub(super) fn use_handle(
        &mut self,
        out: &mut FunctionBuilder,
        family: &Family,
        handle: &Place,
    ) -> Lowered<()> {
        let pool = self.new_pool(out, family, pool::MAIN)?;
        let name = self.variable_name(&handle.ty);
        self.narrate(out, format!("{{ {}", pool.declaration()));
        self.narrate(out, pool.push(&handle.ty, &name));
        self.add(out, &pool, handle)?;
        self.shuffle(out, &pool, None)?;
        self.drain(out, &pool)?;
        self.narrate(out, "}");
        Ok(())
    }

    /// Leaves any handle in `result`, for code that knows nothing of its family.
    pub(super) fn build_handle(
        &mut self,
        out: &mut FunctionBuilder,
        family: &Family,
        result: &Place,
    ) -> Lowered<()> {
        let name = self.store.display(&result.ty);
        let text = format!(
            "once a `{name}` is given to another type or function, the handles that share its \
             memory are not used"
        );
        out.emit(Op::Assumption(text.into()));
        let (again, lacking, found) = (out.block(), out.block(), out.block());
        let pool = self.new_pool(out, family, pool::MAIN)?;
        out.jump(again);
        out.switch_to(again);
        self.grow(out, &pool)?;
        self.require_handles(out, &pool, &result.ty, 1, lacking)?;
        out.jump(found);
        out.switch_to(lacking);
        self.drain(out, &pool)?;
        out.jump(again);

        out.switch_to(found);
        let name = self.variable_name(&result.ty);
        let handle = self.take_out(out, &pool, &result.ty, &name)?;
        self.lowerer.emitter(out).assign(result, &handle)?;
        let (blocks, end) = (choose(out, ChoiceKind::Even, 2), out.block());
        out.switch_to(blocks[0]);
        self.drain(out, &pool)?;
        out.jump(end);
        out.switch_to(blocks[1]);
        self.narrate(out, format!("std::mem::forget({});", pool.name));
        out.emit(Op::ExcuseLeaks);
        out.jump(end);
        out.switch_to(end);
        Ok(())
    }

    /// Fills an empty pool with any family that safe code can come by.
    fn grow(&mut self, out: &mut FunctionBuilder, pool: &Pool) -> Lowered<()> {
        let family = pool.family;
        let constructors = self.steps(family, None, true);
        if constructors.is_empty() {
            return Err(
                format!("`{}`, which has no constructor that can be called", family.name).into()
            );
        }
        let heading = self.family_heading(family, "build");
        let routine = self.task(family, Task::Grow, heading, |client, out, pool, _| {
            client.narrate(out, pool.declaration());
            let made = out.block();
            let blocks = choose(out, ChoiceKind::Even, constructors.len());
            for (block, &constructor) in blocks.into_iter().zip(&constructors) {
                out.switch_to(block);
                client.run_task(out, constructor, pool, None)?;
                out.jump(made);
            }
            out.switch_to(made);
            client.shuffle(out, pool, None)
        });
        self.run_task(out, routine, pool, None)
    }

    /// The loop over all that can be done to the handles, while `lent` is borrowed from one of them.
    fn shuffle(
        &mut self,
        out: &mut FunctionBuilder,
        pool: &Pool,
        lent: Option<(&Loan, &Place)>,
    ) -> Lowered<()> {
        let (family, loan) = (pool.family, lent.map(|(loan, _)| loan));
        let heading = self.family_heading(family, "use");
        let task = Task::Shuffle(loan.cloned());
        let routine = self.task(family, task, heading, |client, out, pool, written| {
            if family.calls_back {
                let text = format!(
                    "the destructors and other code that a `{}` calls back use no handle that \
                     shares its memory",
                    family.name
                );
                out.emit(Op::Assumption(text.into()));
            }
            let mut steps = client.steps(family, loan, false);
            if loan.is_none() {
                steps.extend(client.bursts(family));
            }
            let head = out.block();
            out.jump(head);
            out.switch_to(head);
            let blocks = choose(out, ChoiceKind::Repeat, 1 + family.members.len() + steps.len());
            let (drops, calls) = blocks[1..].split_at(family.members.len());
            for (&block, member) in drops.iter().zip(&family.members) {
                out.switch_to(block);
                let held = loan.is_some_and(|loan| loan.handle == member.ty);
                client.require_handles(out, pool, &member.ty, 1 + u64::from(held), head)?;
                client.narrate(out, format!("drop({}.pop());", pool.list(&member.ty)));
                client.drop_one(out, pool, &member.ty)?;
                out.jump(head);
            }
            for (&block, step) in calls.iter().zip(steps) {
                out.switch_to(block);
                client.run_task(out, step, pool, written)?;
                out.jump(head);
            }
            out.switch_to(blocks[0]);
            Ok(())
        });
        let written = lent.filter(|(loan, _)| loan.written.is_some()).map(|(_, place)| place);
        self.run_task(out, routine, pool, written)
    }

    /// Drops all the handles. One order will do, since the loop has tried the others.
    fn drain(&mut self, out: &mut FunctionBuilder, pool: &Pool) -> Lowered<()> {
        let heading = self.family_heading(pool.family, "drop every");
        let routine = self.task(pool.family, Task::Drain, heading, |client, out, pool, _| {
            for member in &pool.family.members {
                let (head, done) = (out.block(), out.block());
                out.jump(head);
                out.switch_to(head);
                client.require_handles(out, pool, &member.ty, 1, done)?;
                client.drop_one(out, pool, &member.ty)?;
                out.jump(head);
                out.switch_to(done);
            }
            client.clear_tallies(out, pool)
        });
        self.narrate(out, format!("drop({});", pool.name));
        self.run_task(out, routine, pool, None)
    }

    fn drop_one(&mut self, out: &mut FunctionBuilder, pool: &Pool, ty: &Ty) -> Lowered<()> {
        let handle = self.remove(out, pool, ty)?;
        self.drop_value(out, &handle)?;
        self.lowerer.emitter(out).leave(&handle);
        Ok(())
    }

    fn family_heading(&mut self, family: &Family, verb: &str) -> Heading {
        Heading {
            name: format!("{verb} {}", family.name).into(),
            span: self.type_span(&family.members[0].ty),
            is_operation: false,
            has_result: false,
        }
    }

    /// A routine on a pool. It also gets what its loan allows it to write, if there is any.
    fn task(
        &mut self,
        family: &Family,
        task: Task,
        heading: Heading,
        write: impl FnOnce(&mut Self, &mut FunctionBuilder, &Pool, Option<&Place>) -> Lowered<()>,
    ) -> FunctionId {
        let (loan, callee) = match &task {
            Task::Grow | Task::Drain => (None, None),
            Task::Burst(callee) => (None, Some(*callee)),
            Task::Shuffle(loan) => (loan.as_ref(), None),
            Task::Step(callee, _, loan) => (loan.as_ref(), Some(*callee)),
        };
        let written = loan.and_then(|loan| loan.written.clone());
        let subject = Subject {
            ty: family.pool.clone(),
            access: Access::Mutable,
            lender: written.map(|ty| Lender { ty, is_shared: false, is_replaceable: false }),
        };
        let call = family.calls.iter().find(|call| Some(call.callee.id) == callee);
        let routine = Routine::Family(family.pool.clone(), task);
        self.routine(routine, heading, &subject, call.map(|call| &**call), |client, out, target| {
            let pool = Pool { family, place: target.place, name: pool::MAIN.into() };
            write(client, out, &pool, target.lender.as_ref())
        })
    }

    fn run_task(
        &mut self,
        out: &mut FunctionBuilder,
        routine: FunctionId,
        pool: &Pool,
        written: Option<&Place>,
    ) -> Lowered<()> {
        let (subject, place) = (Subject::owned(&pool.place.ty), pool.place.clone());
        self.run(out, routine, &Target { subject, place, lender: written.cloned() })
    }
}
