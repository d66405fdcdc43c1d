//! The part of a program that one root reaches, as a program of its own.
//!
//! Guarantees that a slice is numbered by the order in which the root mentions things, and holds no
//! line numbers. A root is always checked on its slice, so code that it does not reach, and lines
//! that only move, cannot change its result. That is what lets a stored result stand for a new one.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;
use shapecheck_infer::Roles;
use shapecheck_interp::Failure;
use shapecheck_ir::{
    Body, Contents, Fault, Function, FunctionId, GlobalId, Op, Operand, Position, Program, Role,
    Root, SourceFunctionId, Span, SpanId, Text, TypeId, TypeKind,
};
use shapecheck_logic::Renumbering;
use shapecheck_prove::{Alarm, Discharge, PLACE_MARK, Progress, Proof, Task, place_text};
use shapecheck_refute::{Move, Replay, Witness};

use crate::root::RootResult;

pub struct Slice {
    /// Its first root is the one that it is a slice for.
    pub program: Program,
    functions: Numbering<FunctionId>,
    globals: Numbering<GlobalId>,
    sources: Numbering<SourceFunctionId>,
    spans: Numbering<SpanId>,
    types: Numbering<TypeId>,
    /// Whether it leaves out what only concrete runs call.
    is_for_proof: bool,
}

/// By the tables that [`Slice::complete`] fills. Its program has nothing else.
impl Hash for Slice {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Program {
            target,
            functions,
            globals,
            source_functions,
            roots,
            files,
            spans,
            types,
            ..
        } = &self.program;
        (target, functions, globals, source_functions, roots, files, spans, types).hash(state);
    }
}

/// Between the ids of the whole program and those of a slice.
struct Numbering<Id: EntityRef> {
    to_slice: FxHashMap<Id, Id>,
    to_whole: PrimaryMap<Id, Id>,
}

impl<Id: EntityRef + Hash> Numbering<Id> {
    fn new() -> Numbering<Id> {
        Numbering { to_slice: FxHashMap::default(), to_whole: PrimaryMap::new() }
    }

    fn number(&mut self, whole: Id) -> Id {
        *self.to_slice.entry(whole).or_insert_with(|| self.to_whole.push(whole))
    }

    /// The first that has a number, and is not yet in `table`.
    fn pending<T>(&self, table: &PrimaryMap<Id, T>) -> Option<Id> {
        self.to_whole.get(table.next_key()).copied()
    }

    fn restore<'a>(&self, ids: impl IntoIterator<Item = &'a mut Id>)
    where
        Id: 'a,
    {
        ids.into_iter().for_each(|id| *id = self.to_whole[*id]);
    }
}

impl Slice {
    pub fn new(whole: &Program, root: &Root) -> Slice {
        let mut slice = Slice::empty(whole, false);
        let mut root = Root { trusts: Vec::new(), ..root.clone() };
        root.function = slice.functions.number(root.function);
        for obligation in &mut root.obligations {
            obligation.function = slice.functions.number(obligation.function);
            obligation.source = slice.sources.number(obligation.source);
        }
        slice.program.roots.push(root);
        slice.complete(whole);
        slice
    }

    /// The code that a task needs, and the task in the terms of that.
    pub fn of_task(whole: &Program, task: &Task, roles: &Roles) -> (Slice, Task, Roles) {
        let mut slice = Slice::empty(whole, true);
        let function = slice.functions.number(task.function);
        slice.complete(whole);
        let known = slice.program.functions.len();
        let mut invariants = task.invariants.clone();
        invariants.values_mut().for_each(|it| it.renumber(&mut Narrowing(&mut slice, whole)));
        slice.complete(whole);
        // A value may hold a pointer to a function that the obligation does not name.
        let held = slice.program.functions.keys().skip(known);
        slice.program.roots =
            [function].into_iter().chain(held).map(|id| Root::new("", id)).collect();
        let mut types: Vec<TypeId> = roles.types().collect();
        types.sort_by_key(|&ty| (&whole.types[ty].name, whole.types[ty].size, ty));
        types.into_iter().for_each(|ty| _ = slice.ty(whole, ty));
        let roles = roles.renumbered(|ty| slice.ty(whole, ty));
        (slice, Task { function, invariants, start: task.start.clone(), ..*task }, roles)
    }

    fn empty(whole: &Program, is_for_proof: bool) -> Slice {
        Slice {
            program: Program::new(whole.target),
            functions: Numbering::new(),
            globals: Numbering::new(),
            sources: Numbering::new(),
            spans: Numbering::new(),
            types: Numbering::new(),
            is_for_proof,
        }
    }

    /// Copies all that has a number, and all that this mentions.
    fn complete(&mut self, whole: &Program) {
        let slice = self;
        loop {
            if let Some(id) = slice.functions.pending(&slice.program.functions) {
                let Function { name, symbol, signature, source, role, body } = &whole.functions[id];
                let is_left_out = slice.is_for_proof && *role == Role::Sequence;
                let mut body = body.as_ref().filter(|_| !is_left_out).cloned();
                let source = source.map(|id| slice.sources.number(id));
                body.iter_mut().for_each(|body| slice.body(whole, body));
                let (name, symbol, signature, role) =
                    (name.clone(), symbol.clone(), signature.clone(), role.clone());
                slice.program.functions.push(Function {
                    name,
                    symbol,
                    signature,
                    source,
                    role,
                    body,
                });
            } else if let Some(id) = slice.globals.pending(&slice.program.globals) {
                let mut global = whole.globals[id].clone();
                match &mut global.contents {
                    Contents::Data { pointers, .. } => {
                        pointers.iter_mut().for_each(|(_, target, _)| slice.operand(target));
                    }
                    Contents::Computed(function) => *function = slice.functions.number(*function),
                    Contents::Unknown(_) => {}
                }
                slice.program.globals.push(global);
            } else if let Some(id) = slice.sources.pending(&slice.program.source_functions) {
                let mut source = whole.source_functions[id].clone();
                // Only verdicts read the gap, and it may name a line.
                (source.span, source.gap) = (slice.span(whole, source.span), None);
                slice.program.source_functions.push(source);
            } else {
                return;
            }
        }
    }

    fn body(&mut self, whole: &Program, body: &mut Body) {
        body.slots.values_mut().for_each(|slot| slot.ty = self.ty(whole, slot.ty));
        for block in body.blocks.values_mut() {
            for inst in &mut block.insts {
                inst.span = self.span(whole, inst.span);
                inst.op.for_each_operand_mut(|operand| self.operand(operand));
                let addresses = match &mut inst.op {
                    Op::Claim { at, .. } | Op::Refute { at } => [at].into_iter().collect(),
                    op => op.addresses_mut(),
                };
                for address in addresses {
                    address.access.pointee = address.access.pointee.map(|ty| self.ty(whole, ty));
                }
            }
            block.span = self.span(whole, block.span);
            block.terminator.for_each_operand_mut(|operand| self.operand(operand));
        }
    }

    fn operand(&mut self, operand: &mut Operand) {
        match operand {
            Operand::Function(id) => *id = self.functions.number(*id),
            Operand::Global(id) => *id = self.globals.number(*id),
            Operand::Reg(_) | Operand::Const(_) | Operand::Uninit | Operand::Slot(_) => {}
        }
    }

    fn ty(&mut self, whole: &Program, id: TypeId) -> TypeId {
        if let Some(&known) = self.types.to_slice.get(&id) {
            return known;
        }
        let mut ty = whole.types[id].clone();
        match &mut ty.kind {
            TypeKind::Record(fields) => {
                fields.iter_mut().for_each(|it| it.ty = self.ty(whole, it.ty))
            }
            TypeKind::Array { element, .. } => *element = self.ty(whole, *element),
            TypeKind::Scalar | TypeKind::Pointer | TypeKind::Opaque => {}
        }
        let added = self.program.add_type(ty);
        assert_eq!(added, self.types.number(id), "distinct types stay distinct");
        added
    }

    /// Each place gets a line of its own, which all its inlined copies share.
    fn span(&mut self, whole: &Program, id: SpanId) -> SpanId {
        if let Some(&known) = self.spans.to_slice.get(&id) {
            return known;
        }
        let (original, written) = (whole.spans[id], whole.as_written(id));
        let inlined_at = original.inlined_at.map(|call| self.span(whole, call));
        let span = if written == id {
            let file = &whole.files[original.file];
            let number = self.program.spans.len() as u32;
            // The log shows lines, and nothing is stored while it is on.
            let line = if log::max_level() > log::Level::Error { original.start.line } else { 0 };
            let place = Position { line, column: number };
            Span {
                file: self.program.add_file("", file.origin),
                start: place,
                end: place,
                function: original.function.map(|id| self.sources.number(id)),
                inlined_at,
            }
        } else {
            let written = self.span(whole, written);
            Span { inlined_at, ..self.program.spans[written] }
        };
        let added = self.program.add_span(span);
        assert_eq!(added, self.spans.number(id), "distinct spans stay distinct");
        added
    }

    /// Makes a result of the slice speak of the whole program. Every field is named, so that a new
    /// one that holds an id cannot be overlooked.
    pub fn restore(
        &self,
        whole: &Program,
        RootResult { proof, witnesses, attempts: _ }: &mut RootResult,
    ) {
        self.restore_proof(whole, proof);
        for Witness { failure, replay: Replay { root, tolerated, decisions: _ }, moves } in
            witnesses
        {
            let Failure { fault, stack, beyond, created, ended, culprit, block: _ } = failure;
            self.restore_fault(fault);
            self.spans.restore(
                stack.iter_mut().chain(beyond).chain(created).chain(ended).chain(tolerated),
            );
            self.functions.restore(culprit.iter_mut().chain([root]));
            for Move { operation, upset_at, freed_at, is_needed: _ } in moves {
                self.functions.restore([operation]);
                self.spans.restore(upset_at.iter_mut().chain(freed_at));
            }
        }
    }

    pub fn restore_progress(
        &self,
        whole: &Program,
        Progress { proof, weakened, has_written: _ }: &mut Progress,
    ) {
        self.restore_proof(whole, proof);
        weakened.values_mut().for_each(|invariant| invariant.renumber(&mut Restoring(self)));
    }

    fn restore_proof(&self, whole: &Program, proof: &mut Proof) {
        let Proof {
            alarms,
            left_out,
            obligations,
            shapes,
            abandoned,
            has_returned: _,
            assumptions: _,
            ran_out: _,
            is_imprecise: _,
            lost_track: _,
            was_decomposed: _,
            forgot_links: _,
            forgot_values: _,
            has_sketch: _,
            may_overflow: _,
            reached: _,
            may_lack_memory: _,
            leaves_shared: _,
            hints: _,
            stats: _,
        } = proof;
        self.restore_failures(whole, alarms, abandoned, left_out);
        for discharge in obligations {
            let Discharge {
                alarms,
                abandoned,
                left_out,
                held,
                is_culprit: _,
                leaves_shared: _,
                was_entered: _,
                has_returned: _,
                assumptions: _,
                blockers: _,
                is_guessed: _,
            } = discharge;
            *held = held.iter().map(|&id| self.functions.to_whole[id]).collect();
            self.restore_failures(whole, alarms, abandoned, left_out);
        }
        self.types.restore(shapes.iter_mut().map(|shape| &mut shape.ty));
    }

    fn restore_failures(
        &self,
        whole: &Program,
        alarms: &mut [Alarm],
        abandoned: &mut Option<Text>,
        left_out: &mut BTreeMap<FunctionId, Text>,
    ) {
        for Alarm { fault, stack, involved, is_imprecise: _, is_sealed: _, lost_track: _ } in alarms
        {
            self.restore_fault(fault);
            self.spans.restore(stack);
            *involved = involved.iter().map(|&id| self.sources.to_whole[id]).collect();
        }
        for reason in abandoned.iter_mut().chain(left_out.values_mut()) {
            *reason = self.restore_places(whole, reason).into();
        }
        let restored =
            |(&id, reason): (&FunctionId, &Text)| (self.functions.to_whole[id], reason.clone());
        *left_out = left_out.iter().map(restored).collect();
    }

    fn restore_places(&self, whole: &Program, text: &str) -> String {
        let span = |number: &str| self.spans.to_whole.get(SpanId::new(number.parse().ok()?));
        let part = |(index, part): (usize, &str)| match span(part).filter(|_| index % 2 == 1) {
            Some(&span) => place_text(whole, span),
            None => part.to_owned(),
        };
        text.split(PLACE_MARK).enumerate().map(part).collect()
    }

    fn restore_fault(&self, Fault { ty, violation: _, pointer: _ }: &mut Fault) {
        self.types.restore(ty);
    }
}

/// From the ids of the whole program to those of a slice, which grows to have them.
struct Narrowing<'a>(&'a mut Slice, &'a Program);

impl Renumbering for Narrowing<'_> {
    fn ty(&mut self, id: TypeId) -> TypeId {
        self.0.ty(self.1, id)
    }

    fn function(&mut self, id: FunctionId) -> FunctionId {
        self.0.functions.number(id)
    }

    fn global(&mut self, id: GlobalId) -> GlobalId {
        self.0.globals.number(id)
    }
}

struct Restoring<'a>(&'a Slice);

impl Renumbering for Restoring<'_> {
    fn ty(&mut self, id: TypeId) -> TypeId {
        self.0.types.to_whole[id]
    }

    fn function(&mut self, id: FunctionId) -> FunctionId {
        self.0.functions.to_whole[id]
    }

    fn global(&mut self, id: GlobalId) -> GlobalId {
        self.0.globals.to_whole[id]
    }
}
