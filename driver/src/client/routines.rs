//! The functions that the client is made of: those that build a value, loop over its operations,
//! and make an end of it.
//!
//! A routine takes a pointer to its subject, and one to the subject's lender if there is one. No
//! routine unwinds: the client catches every panic and goes on.

use std::rc::Rc;

use shapecheck_ir::{
    ChoiceKind, FunctionBuilder, FunctionId, Op, Operand, Role, SpanId, Terminator, Text,
};

use super::calls::Call;
use super::invoke::Ending;
use super::roots::choose;
use super::{Access, Client, Subject, Target};
use crate::lowering::{Lowered, Place};
use crate::model::{DefId, Ty, TyKind, Visibility};
use crate::survey::{Tie, adt_of};

/// Types that make ever larger types of themselves are followed this far.
const MAX_DEPTH: usize = 40;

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
}

/// What a routine is called, and who answers for it.
struct Heading {
    name: Text,
    span: SpanId,
    is_operation: bool,
    /// Whether it returns a flag.
    has_result: bool,
}

impl Heading {
    fn of(call: &Call) -> Heading {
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
        let result = if self.depth < MAX_DEPTH {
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
                self.gap(call.entry, format!("it is not called, because of {reason}"));
            }
        }
        let function = &mut self.lowerer.program.functions[id];
        function.body = Some(out.finish());
        if heading.is_operation {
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
    fn routine(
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
        self.write_function(id, heading, params, call, |client, out, params| {
            let mut emitter = client.lowerer.emitter(out);
            let place = emitter.at(params[0], &subject.ty);
            let lender = subject.lender.as_ref().map(|lender| emitter.at(params[1], &lender.ty));
            write(client, out, Target { subject: subject.clone(), place, lender })?;
            if !has_result {
                out.terminate(Terminator::Return(None));
            }
            Ok(())
        });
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
                let target = client.take(out, target)?;
                client.exercise_here(out, &target)?;
                client.finish(out, &target)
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
    fn operations(&mut self, subject: &Subject) -> Vec<(Rc<Call>, usize)> {
        let Some(adt) = adt_of(&subject.ty) else { return Vec::new() };
        let mut operations = Vec::new();
        for id in self.entries_of(adt) {
            let entry = &self.survey.entries[id];
            let Some(&(position, _)) = entry.subjects.iter().find(|(_, each)| *each == adt) else {
                continue;
            };
            let is_allowed = match entry.signature.inputs[position].kind() {
                TyKind::Ref { mutable, .. } => !mutable || subject.access != Access::Shared,
                // What makes something else of it is run when that is built, if this can be built.
                _ => {
                    subject.access == Access::Owned
                        && (entry.constructs.is_empty() || subject.lender.is_some())
                }
            };
            if is_allowed {
                operations.extend(
                    self.calls(id, Some(&subject.ty)).into_iter().map(|call| (call, position)),
                );
            } else if subject.access == Access::Owned {
                for call in self.calls(id, Some(&subject.ty)) {
                    self.note_returned(&call);
                }
            }
        }
        operations
    }

    fn operation(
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

    /// Makes an end of an owned subject in any way: by dropping it, forgetting it or consuming it,
    /// or by dropping it while something that came out of it is still in use.
    pub(super) fn finish(&mut self, out: &mut FunctionBuilder, target: &Target) -> Lowered<()> {
        let subject = &target.subject;
        let mut endings = Vec::new();
        for (call, position) in self.operations(subject) {
            for ending in self.endings(&call, position, subject) {
                endings.push(self.operation(&call, position, subject, ending));
            }
        }
        let may_forget = subject.lender.is_some() && self.lowerer.needs_drop(&subject.ty);
        let blocks = choose(out, ChoiceKind::Even, 1 + endings.len() + usize::from(may_forget));
        let end = out.block();
        for (index, block) in blocks.into_iter().enumerate() {
            out.switch_to(block);
            let name = self.variable_name(&subject.ty);
            if index == 0 {
                self.drop_named(out, &target.place, &name)?;
            } else if let Some(&routine) = endings.get(index - 1) {
                self.run(out, routine, target)?;
            } else {
                self.narrate(out, format!("std::mem::forget({name});"));
                out.emit(Op::ExcuseLeaks);
            }
            out.jump(end);
        }
        out.switch_to(end);
        Ok(())
    }

    fn endings(&mut self, call: &Call, position: usize, subject: &Subject) -> Vec<Ending> {
        let is_borrowed = matches!(call.callee.inputs[position].kind(), TyKind::Ref { .. });
        let tie = self.lifetimes(call, |lifetimes| lifetimes.tie(position));
        let mut endings = Vec::new();
        if !is_borrowed || self.borrows_for_ever(call, position) {
            endings.push(Ending::Consume);
        } else if matches!(tie, Tie::Lender | Tie::Free)
            && self.may_dangle(&call.callee.output, tie)
        {
            // Nothing that reads a shared structure can spoil what an earlier read gave.
            let is_frozen = subject.lender.as_ref().is_some_and(|lender| {
                lender.is_shared
                    && adt_of(&lender.ty).is_some_and(|adt| self.survey.meddlers(adt).is_empty())
            });
            if tie == Tie::Free || !is_frozen || !self.is_inert(&subject.ty) {
                endings.push(Ending::Outlive);
            }
        }
        if let Some(lender) = subject.lender.as_ref().filter(|lender| lender.is_replaceable)
            && crate::survey::leaves(self.store, &call.callee.output).contains(&lender.ty)
        {
            endings.push(Ending::Adopt);
        }
        endings
    }

    /// Drops the value, and goes on whether or not that panics.
    pub(super) fn drop_value(&mut self, out: &mut FunctionBuilder, place: &Place) -> Lowered<()> {
        if !self.lowerer.needs_drop(&place.ty) {
            return Ok(());
        }
        if !self.survey.is_abstract(&place.ty) {
            return self.drop_here(out, place);
        }
        let name = match self.destructor(&place.ty) {
            Some(destructor) => self.store.function_name(destructor),
            None => format!("drop::<{}>", self.store.display(&place.ty)),
        };
        let heading = Heading {
            name: name.into(),
            span: self.type_span(&place.ty),
            is_operation: true,
            has_result: false,
        };
        let (routine, subject) = (Routine::Drop(place.ty.clone()), Subject::owned(&place.ty));
        let is_new = !self.routines.contains_key(&routine);
        let id = self.routine(routine, heading, &subject, None, |client, out, target| {
            client.drop_here(out, &target.place)
        });
        if is_new {
            let source = self.destructor(&place.ty).and_then(|def| self.source(def));
            self.clients.operations.push(super::statics::Operation {
                function: id,
                callee: id,
                source,
            });
        }
        self.run(out, id, &Target { subject, place: place.clone(), lender: None })
    }

    fn drop_here(&mut self, out: &mut FunctionBuilder, place: &Place) -> Lowered<()> {
        let (panicked, next) = (out.block(), out.block());
        self.lowerer.emitter(out).drop(place, Some(panicked))?;
        out.jump(next);
        out.switch_to(panicked);
        self.narrate(out, "// A destructor panics, and the panic is caught.");
        out.jump(next);
        out.switch_to(next);
        Ok(())
    }

    pub(super) fn drop_named(
        &mut self,
        out: &mut FunctionBuilder,
        place: &Place,
        name: &str,
    ) -> Lowered<()> {
        if self.lowerer.needs_drop(&place.ty) {
            let span = std::mem::replace(&mut out.span, self.type_span(&place.ty));
            self.narrate(out, format!("drop({name});"));
            out.span = span;
        }
        self.drop_value(out, place)
    }

    /// The type's own `Drop::drop`.
    pub(super) fn destructor(&self, ty: &Ty) -> Option<DefId> {
        let is_own = |def: &DefId| {
            let header = self.store.parent(*def).map(|parent| self.store.item(parent));
            header.is_some_and(|header| {
                header.as_impl().is_some_and(|definition| adt_of(&definition.self_ty) == adt_of(ty))
            })
        };
        self.survey.graph.destructors(ty).into_iter().find(is_own)
    }

    /// Where to place what the client does to a value other than by a method: at the type's
    /// destructor, or else at the first function that makes or takes one.
    pub(super) fn type_span(&mut self, ty: &Ty) -> SpanId {
        let first_entry = || Some(self.survey.entries[*self.entries_of(adt_of(ty)?).first()?].def);
        let def = self.destructor(ty).or_else(first_entry).or(adt_of(ty));
        self.span(def.unwrap_or(self.survey.functions[0]))
    }
}
