//! The functions that the client is made of: those that build a value, loop over its operations,
//! and make an end of it.
//!
//! A routine takes a pointer to its subject, and one to the subject's lender if there is one. No
//! routine unwinds: the client catches every panic and goes on.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use shapecheck_ir::{
    ChoiceKind, FunctionBuilder, FunctionId, Op, Operand, Role, SpanId, Terminator, Text,
};

use super::calls::Call;
use super::handles::Task;
use super::invoke::Ending;
use super::roots::choose;
use super::{Access, Client, Subject, Target};
use crate::lowering::{Lowered, Place};
use crate::model::{Ty, TyKind, Visibility};
use crate::survey::adt_of;

/// Types that make ever larger types of themselves are followed this far.
const MAX_DEPTH: usize = 40;
/// A generic method may give a new instance of its own type, with a new stand-in, each time. So many
/// instances of one type are followed, one for the sake of another.
const MAX_INSTANCES: usize = 2;
/// Types that make each other can still branch without end.
const MAX_ROUTINES: usize = 12_000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Routine {
    Build(Ty),
    Drop(Ty),
    /// Loops over the subject's operations, and ends it if it is owned.
    Exercise(Subject),
    /// By the callee.
    Call(FunctionId, Subject, Ending),
    Construct(FunctionId, Ty),
    Field(usize, Subject),
    Match(Subject, Access),
    /// By the type of the pool.
    Family(Ty, Task),
}

/// What a routine is called, and who answers for it.
pub struct Heading {
    pub name: Text,
    pub span: SpanId,
    pub is_operation: bool,
    /// Whether it returns a flag.
    pub has_result: bool,
}

impl Heading {
    pub fn of(call: &Call) -> Heading {
        Heading { name: call.name.clone(), span: call.span, is_operation: true, has_result: false }
    }
}

impl Client<'_, '_> {
    /// Writes a function with `params` pointers. If that fails, it is one that is not supported.
    fn write_function(
        &mut self,
        id: FunctionId,
        heading: Heading,
        params: usize,
        call: Option<&Call>,
        write: impl FnOnce(&mut Self, &mut FunctionBuilder, &[Operand]) -> Lowered<()>,
    ) {
        let pointer_size = self.pointer_size();
        let start = || {
            let mut out = FunctionBuilder::new(heading.has_result.then_some(1), heading.span);
            let params: Vec<Operand> =
                (0..params).map(|_| out.param(pointer_size).into()).collect();
            (out, params)
        };
        let (mut out, operands) = start();
        self.depth += 1;
        let result = if self.depth < MAX_DEPTH && self.routines.len() < MAX_ROUTINES {
            write(self, &mut out, &operands)
        } else {
            Err("its types have no end".into())
        };
        self.depth -= 1;
        if let Err(reason) = result {
            out = start().0;
            out.terminate(Terminator::Unsupported(reason.clone()));
            if let Some(call) = call {
                // Never run, but all that it leads to loses its proof with this operation.
                let register = out.register(pointer_size);
                out.emit(Op::Assign { dest: register, value: Operand::Function(call.callee.id) });
                self.unsupported.insert(call.entry);
                self.gap(call.entry, format!("it is not called, because of {reason}"));
            }
        }
        let forwards = call.is_some_and(|call| self.forwards(call.entry));
        let function = &mut self.lowerer.program.functions[id];
        function.body = Some(out.finish());
        if forwards {
            function.role = Role::Forwarder;
        } else if heading.is_operation {
            function.role = Role::Operation(heading.name);
        }
        if let Some(call) = call {
            self.covered.insert(call.entry);
            let source = self.source(self.survey.entries[call.entry].def);
            self.clients.operations.push(super::statics::Operation {
                function: id,
                callee: call.callee.id,
                source,
            });
        }
    }

    /// Writes the routine on first use. It may use itself.
    pub(super) fn routine(
        &mut self,
        routine: Routine,
        heading: Heading,
        subject: &Subject,
        call: Option<&Call>,
        write: impl FnOnce(&mut Self, &mut FunctionBuilder, Target) -> Lowered<()>,
    ) -> FunctionId {
        if let Some(&id) = self.routines.get(&routine) {
            return id;
        }
        let id = self.lowerer.program.declare_function(format!("client: {}", heading.name));
        self.routines.insert(routine, id);
        let (params, has_result) = (1 + usize::from(subject.lender.is_some()), heading.has_result);
        let is_kin = |ty: &&Ty| adt_of(ty) == adt_of(&subject.ty) && **ty != subject.ty;
        let others = self.subjects.iter().filter(is_kin).collect::<FxHashSet<_>>().len();
        self.subjects.push(subject.ty.clone());
        self.write_function(id, heading, params, call, |client, out, params| {
            if others >= MAX_INSTANCES {
                return Err("its types have no end".into());
            }
            let mut emitter = client.lowerer.emitter(out);
            let place = emitter.at(params[0], &subject.ty);
            let lender = subject.lender.as_ref().map(|lender| emitter.at(params[1], &lender.ty));
            write(client, out, Target { subject: subject.clone(), place, lender })?;
            if !has_result {
                out.terminate(Terminator::Return(None));
            }
            Ok(())
        });
        self.subjects.pop();
        id
    }

    pub(super) fn run(
        &mut self,
        out: &mut FunctionBuilder,
        routine: FunctionId,
        target: &Target,
    ) -> Lowered<()> {
        let places = std::iter::once(&target.place).chain(&target.lender);
        let args =
            places.map(|place| self.lowerer.emitter(out).address(place)).collect::<Lowered<_>>()?;
        out.call(None, Operand::Function(routine), args, None);
        Ok(())
    }

    pub(super) fn standalone(&mut self, call: &Call) -> FunctionId {
        let id = self.lowerer.program.declare_function(format!("client: {}", call.name));
        self.write_function(id, Heading::of(call), 0, Some(call), |client, out, _| {
            client.invoke(out, call, None, Ending::None, None)?;
            out.terminate(Terminator::Return(None));
            Ok(())
        });
        id
    }

    /// The routine that leaves any value of the type, that safe code can come by, behind its pointer.
    pub(super) fn build(&mut self, ty: &Ty) -> Lowered<FunctionId> {
        let name = self.store.display(ty);
        let constructors = self.constructors(ty);
        if constructors.is_empty() {
            return Err(format!("`{name}`, which has no constructor that can be called").into());
        }
        let heading = Heading {
            name: format!("build {name}").into(),
            span: self.type_span(ty),
            is_operation: false,
            has_result: false,
        };
        let subject = Subject::owned(ty);
        Ok(self.routine(
            Routine::Build(ty.clone()),
            heading,
            &subject,
            None,
            |client, out, result| {
                if let Some(family) = client.family_of(ty) {
                    return client.build_handle(out, &family, &result.place);
                }
                let place = client.lowerer.emitter(out).variable(ty, None)?;
                let address = client.lowerer.emitter(out).address(&place)?;
                let (again, made) = (out.block(), out.block());
                out.jump(again);
                out.switch_to(again);
                for (block, call) in
                    choose(out, ChoiceKind::Even, constructors.len()).into_iter().zip(&constructors)
                {
                    out.switch_to(block);
                    let (constructor, succeeded) = (client.constructor(call, ty), out.register(1));
                    out.call(Some(succeeded), Operand::Function(constructor), vec![address], None);
                    out.branch(succeeded.into(), 1, made, again);
                }
                out.switch_to(made);
                let target = Target { place, ..result.clone() };
                client.exercise_here(out, &target)?;
                client.lowerer.emitter(out).assign(&result.place, &target.place)
            },
        ))
    }

    /// Those that take no such value come first, which keeps the simplest runs short.
    fn constructors(&mut self, ty: &Ty) -> Vec<Rc<Call>> {
        let Some(adt) = adt_of(ty).filter(|_| self.survey.is_constructible(ty)) else {
            return Vec::new();
        };
        let mut entries = self.entries_of(adt);
        entries.retain(|&entry| self.survey.entries[entry].constructs.contains(&adt));
        let mut calls: Vec<Rc<Call>> =
            entries.into_iter().flat_map(|entry| self.calls(entry, Some(ty))).collect();
        calls.sort_by_key(|call| {
            call.callee
                .inputs
                .iter()
                .any(|input| input.any(&mut |part| self.survey.is_abstract(part)))
        });
        calls
    }

    fn constructor(&mut self, call: &Call, ty: &Ty) -> FunctionId {
        let heading = Heading { has_result: true, ..Heading::of(call) };
        self.routine(
            Routine::Construct(call.callee.id, ty.clone()),
            heading,
            &Subject::owned(ty),
            Some(call),
            |client, out, result| {
                let sink = client.sink(
                    out,
                    result.place,
                    client.variable_name(ty),
                    &call.callee.output,
                    false,
                );
                client.invoke(out, call, None, Ending::None, Some(&sink))?;
                out.terminate(Terminator::Return(Some(sink.is_filled.into())));
                Ok(())
            },
        )
    }

    pub(super) fn construct_into(
        &mut self,
        out: &mut FunctionBuilder,
        build: FunctionId,
        place: &Place,
    ) -> Lowered<()> {
        self.run(
            out,
            build,
            &Target { subject: Subject::owned(&place.ty), place: place.clone(), lender: None },
        )
    }

    /// Does all that may be done with a value of an abstract type. An owned one is then gone.
    pub(super) fn exercise(&mut self, out: &mut FunctionBuilder, target: &Target) -> Lowered<()> {
        let subject = &target.subject;
        let name = format!("use {}", self.store.display(&subject.ty)).into();
        let heading = Heading {
            name,
            span: self.type_span(&subject.ty),
            is_operation: false,
            has_result: false,
        };
        let routine = self.routine(
            Routine::Exercise(subject.clone()),
            heading,
            subject,
            None,
            |client, out, target| {
                if subject.access != Access::Owned {
                    return client.exercise_here(out, &target);
                }
                if let Some(family) =
                    client.family_of(&subject.ty).filter(|_| subject.lender.is_none())
                {
                    return client.use_handle(out, &family, &target.place);
                }
                let target = client.take(out, target)?;
                client.exercise_here(out, &target)?;
                client.finish(out, &target, false)
            },
        );
        self.run(out, routine, target)
    }

    /// Moves the subject into a variable of this routine.
    fn take(&mut self, out: &mut FunctionBuilder, target: Target) -> Lowered<Target> {
        let mut emitter = self.lowerer.emitter(out);
        let place = emitter.variable(&target.subject.ty, None)?;
        emitter.assign(&place, &target.place)?;
        Ok(Target { place, ..target })
    }

    /// A loop over all the operations that leave the subject in place.
    pub(super) fn exercise_here(
        &mut self,
        out: &mut FunctionBuilder,
        target: &Target,
    ) -> Lowered<()> {
        let subject = &target.subject;
        self.check_sharing(out, &subject.ty);
        let mut steps = Vec::new();
        for (call, position) in self.operations(subject) {
            if matches!(call.callee.inputs[position].kind(), TyKind::Ref { .. })
                && !self.borrows_for_ever(&call, position)
            {
                steps
                    .push((self.operation(&call, position, subject, Ending::None), target.clone()));
            }
        }
        steps.extend(
            self.field_operations(subject).into_iter().map(|routine| (routine, target.clone())),
        );
        steps.extend(self.meddling_with_lender(target));
        self.repeat(out, &steps, (subject.access == Access::Owned).then_some(&target.place))
    }

    /// Runs any of the steps, and moves the variable `movable`, any number of times.
    pub(super) fn repeat(
        &mut self,
        out: &mut FunctionBuilder,
        steps: &[(FunctionId, Target)],
        movable: Option<&Place>,
    ) -> Lowered<()> {
        let head = out.block();
        out.jump(head);
        out.switch_to(head);
        let blocks =
            choose(out, ChoiceKind::Repeat, 1 + steps.len() + usize::from(movable.is_some()));
        for (&block, (routine, target)) in blocks[1..].iter().zip(steps) {
            out.switch_to(block);
            self.run(out, *routine, target)?;
            out.jump(head);
        }
        if let Some(place) = movable {
            out.switch_to(blocks[1 + steps.len()]);
            self.move_variable(out, place)?;
            out.jump(head);
        }
        out.switch_to(blocks[0]);
        Ok(())
    }

    fn move_variable(&mut self, out: &mut FunctionBuilder, place: &Place) -> Lowered<()> {
        let name = self.variable_name(&place.ty);
        self.narrate(out, format!("let mut {name} = *Box::new({name});"));
        let mut emitter = self.lowerer.emitter(out);
        let Operand::Slot(slot) = emitter.address(place)? else {
            return Err("a value that cannot be moved".into());
        };
        let held = emitter.variable(&place.ty, None)?;
        emitter.assign(&held, place)?;
        emitter.out.emit(Op::Enter(slot));
        emitter.assign(place, &held)?;
        emitter.leave(&held);
        Ok(())
    }

    /// The calls that the subject can be given to, each with its place among the arguments.
    pub(super) fn operations(&mut self, subject: &Subject) -> Vec<(Rc<Call>, usize)> {
        let Some(adt) = adt_of(&subject.ty) else { return Vec::new() };
        let mut operations = Vec::new();
        for id in self.entries_of(adt) {
            let entry = &self.survey.entries[id];
            let Some(&(position, _)) = entry.subjects.iter().find(|(_, each)| *each == adt) else {
                continue;
            };
            let is_allowed = match entry.signature.inputs[position].kind() {
                TyKind::Ref { mutable, .. } => !mutable || subject.access != Access::Shared,
                _ => subject.access == Access::Owned,
            };
            if is_allowed {
                operations.extend(
                    self.calls(id, Some(&subject.ty)).into_iter().map(|call| (call, position)),
                );
            }
        }
        operations
    }

    pub(super) fn operation(
        &mut self,
        call: &Call,
        position: usize,
        subject: &Subject,
        ending: Ending,
    ) -> FunctionId {
        let routine = Routine::Call(call.callee.id, subject.clone(), ending);
        self.routine(routine, Heading::of(call), subject, Some(call), |client, out, target| {
            let target = if ending == Ending::None { target } else { client.take(out, target)? };
            client.invoke(out, call, Some((position, &target)), ending, None)
        })
    }

    /// Reads and writes of the fields that other crates see.
    fn field_operations(&mut self, subject: &Subject) -> Vec<FunctionId> {
        if self.survey.is_composite(&subject.ty) {
            let access =
                if subject.access == Access::Shared { Access::Shared } else { Access::Mutable };
            return vec![self.match_fields(subject, access)];
        }
        let Some(adt) = adt_of(&subject.ty).filter(|&adt| self.survey.is_exported(adt)) else {
            return Vec::new();
        };
        let item = self.store.item(adt);
        let fields = item
            .as_adt()
            .into_iter()
            .flat_map(|adt| &adt.variants)
            .flat_map(|variant| &variant.fields);
        let visible =
            fields.enumerate().filter(|(_, field)| field.visibility == Visibility::Public);
        let routine = |(index, field): (usize, &crate::model::FieldDef)| {
            let name = format!("{}::{}", item.name, field.name).into();
            let heading = Heading {
                name,
                span: self.type_span(&subject.ty),
                is_operation: true,
                has_result: false,
            };
            self.routine(
                Routine::Field(index, subject.clone()),
                heading,
                subject,
                None,
                |client, out, target| {
                    let result = client.use_field(out, &target, index, &field.name);
                    result.inspect_err(|reason| {
                        client.gap_in_type(
                            adt,
                            format!("the field `{}` is public, and has {reason}", field.name),
                        )
                    })
                },
            )
        };
        visible.map(routine).collect()
    }

    pub(super) fn match_fields(&mut self, subject: &Subject, access: Access) -> FunctionId {
        let name = format!("match {}", self.store.display(&subject.ty)).into();
        let heading = Heading {
            name,
            span: self.type_span(&subject.ty),
            is_operation: false,
            has_result: false,
        };
        self.routine(
            Routine::Match(subject.clone(), access),
            heading,
            subject,
            None,
            |client, out, target| client.use_all_fields(out, &target, access),
        )
    }

    /// The `&self` operations that may change the value while it is borrowed.
    pub(super) fn meddling(
        &mut self,
        place: &Place,
        lender: Option<(&super::Lender, &Place)>,
    ) -> Vec<(FunctionId, Target)> {
        let subject = Subject {
            ty: place.ty.clone(),
            access: Access::Shared,
            lender: lender.map(|(lender, _)| lender.clone()),
        };
        let target = Target {
            subject,
            place: place.clone(),
            lender: lender.map(|(_, place)| place.clone()),
        };
        let entries = adt_of(&place.ty).map_or(Vec::new(), |adt| self.survey.meddlers(adt));
        if entries.is_empty() {
            return Vec::new();
        }
        let mut operations = self.operations(&target.subject);
        operations.retain(|(call, _)| entries.contains(&call.entry));
        let step = |(call, position): (Rc<Call>, usize)| {
            (self.operation(&call, position, &target.subject, Ending::None), target.clone())
        };
        operations.into_iter().map(step).collect()
    }

    pub(super) fn meddling_with_lender(&mut self, target: &Target) -> Vec<(FunctionId, Target)> {
        match (&target.subject.lender, &target.lender) {
            (Some(lender), Some(place)) if lender.is_shared => self.meddling(place, None),
            _ => Vec::new(),
        }
    }
}
