//! Lowers one body of MIR: its locals, statements and terminators.

use shapecheck_interp::script;
use shapecheck_ir::{BlockId, ChoiceKind, Op, Operand, SourceFunctionId, Terminator, Text};

use super::calls::Frame;
use super::contracts::Postcondition;
use super::place::{Location, Reached, constant};
use super::pointer_names::{Definitions, becomes_raw_pointer};
use super::signature::Unread;
use super::types::pointee;
use super::{Callee, Emitter, Lowered, Place, reason};
use crate::model::{
    self, AssertKind, BlockIndex, Body, ConstValue, DefId, Local, Projection, Rvalue, Signature,
    Span, StatementKind, TerminatorKind, Ty, TyKind, Unwind, ValuePath,
};

pub(super) struct BodyLowering<'b, 'e, 'a> {
    pub e: &'b mut Emitter<'e, 'a>,
    pub def: DefId,
    pub args: &'b [Ty],
    pub body: &'b Body,
    frame: &'b Frame,
    /// The user's function that answers for this code, if it is the user's.
    pub source: Option<SourceFunctionId>,
    /// In the body of a constant or a static, the local that is being computed.
    pub initialising: Option<Local>,
    /// Whether that constant uses a symbol, so that no global can hold its locals.
    is_symbolic: bool,
    pub usage: Vec<Usage>,
    pub definitions: Definitions<'b>,
    /// A local that cannot be laid out is unsupported only where it is used.
    pub locals: Vec<Lowered<Place>>,
    blocks: Vec<Option<BlockId>>,
    waiting: Vec<BlockIndex>,
    abort: Option<BlockId>,
    pub postconditions: Vec<Postcondition>,
    /// The types whose `TypeId` it has asked for so far.
    pub identified: Vec<Ty>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub borrowed: bool,
    dropped: bool,
    has_start: bool,
    has_end: bool,
}

pub(super) fn lower_body(
    e: &mut Emitter,
    def: DefId,
    args: &[Ty],
    frame: &Frame,
    initialising: Option<Local>,
) -> Lowered<()> {
    let body = e.cx.store.body(def)?;
    let mut lowering = BodyLowering {
        source: e.cx.sources.function(e.cx.store, def),
        is_symbolic: initialising.is_some() && e.cx.reads_symbol(def, args),
        e,
        def,
        args,
        body: &body,
        frame,
        initialising,
        usage: usage(&body),
        definitions: Definitions::new(&body),
        locals: Vec::new(),
        identified: Vec::new(),
        blocks: vec![None; body.blocks.len()],
        waiting: Vec::new(),
        abort: None,
        postconditions: Vec::new(),
    };
    lowering.prologue()?;
    while let Some(index) = lowering.waiting.pop() {
        let block = lowering.block(index);
        lowering.e.out.switch_to(block);
        if let Err(reason) = lowering.lower_block(&body.blocks[index]) {
            lowering.e.out.terminate(Terminator::Unsupported(reason));
        }
    }
    Ok(())
}

fn usage(body: &Body) -> Vec<Usage> {
    let mut usage = vec![Usage::default(); body.locals.len()];
    let is_direct = |place: &model::Place| !place.projections.contains(&Projection::Deref);
    for block in &body.blocks {
        for statement in &block.statements {
            match &statement.kind {
                StatementKind::Assign(
                    _,
                    Rvalue::Ref { place, .. } | Rvalue::RawPtr { place, .. },
                ) => usage[place.local].borrowed |= is_direct(place),
                StatementKind::StorageLive(local) => usage[*local].has_start = true,
                StatementKind::StorageDead(local) => usage[*local].has_end = true,
                _ => {}
            }
        }
        if let TerminatorKind::Drop { place, .. } = &block.terminator.kind {
            usage[place.local].dropped |= is_direct(place);
        }
    }
    usage
}

impl BodyLowering<'_, '_, '_> {
    pub fn ty(&mut self, ty: &Ty) -> Ty {
        self.e.cx.instantiate(ty, self.args)
    }

    fn move_to(&mut self, span: &Span) {
        self.e.out.span = self.e.cx.sources.span(self.e.cx.program, span, self.source);
    }

    /// Whether the local belongs to a constant or a static, and lives as long as the program.
    pub fn is_global(&self, local: Local) -> bool {
        self.is_lasting(local) && !self.is_symbolic
    }

    fn is_lasting(&self, local: Local) -> bool {
        self.initialising.is_some()
            && local != 0
            && self.usage[local].borrowed
            && !self.usage[local].has_end
    }

    fn prologue(&mut self) -> Lowered<()> {
        let body = self.body;
        self.move_to(&body.locals.first().ok_or("a body that has no result")?.span);
        for local in 0..body.locals.len() {
            let place = self.declare_local(local);
            if let Ok(place) = &place
                && !self.usage[local].has_start
                && self.initialising != Some(local)
            {
                self.e.enter(place);
            }
            self.locals.push(place);
        }
        let types: Vec<Ty> = self.locals.iter().flatten().map(|it| it.ty.clone()).collect();
        self.note_sequences(&types);
        self.note_unions(&types)?;
        if self.initialising.is_none() {
            let item = self.e.cx.store.item(self.def);
            let is_foreign = item
                .as_function()
                .is_some_and(|it| it.signature.abi.is_some() || it.symbol.is_some());
            for (local, param) in (1..).zip(&self.frame.params) {
                if !self.e.cx.is_model(self.def) {
                    self.e.require_passed(param, is_foreign)?;
                }
                self.e.assign(&self.locals[local].clone()?, param)?;
            }
        }
        self.assume_it_compiles()?;
        self.declare_postconditions()?;
        let entry = self.block(0);
        self.e.out.jump(entry);
        Ok(())
    }

    /// rustc evaluates `const { assert!(N > 0) }` wherever in the body it stands, and rejects the instance if it fails.
    fn assume_it_compiles(&mut self) -> Lowered<()> {
        let is_assertion =
            |it: &&model::Constant| matches!(it.value, ConstValue::Path(_)) && it.ty == Ty::unit();
        for constant in self.body.constants().filter(is_assertion) {
            self.e.constant(constant, self.args, self.initialising.is_some())?;
        }
        Ok(())
    }

    fn declare_local(&mut self, local: Local) -> Lowered<Place> {
        if self.initialising == Some(local) {
            return self
                .e
                .deref(&self.frame.params[0])
                .map(|place| Place::new(place.ty, place.location));
        }
        let declaration = &self.body.locals[local];
        let ty = self.ty(&declaration.ty);
        if self.is_symbolic && self.is_lasting(local) {
            return self.e.lasting(&ty);
        }
        let name = declaration.name.clone().filter(|_| self.source.is_some());
        let Usage { borrowed, dropped, .. } = self.usage[local];
        if name.is_none() && !borrowed && !dropped && self.e.sized_layout(&ty)?.is_scalar {
            self.e.temporary(&ty)
        } else {
            let reached = if borrowed { Reached::Borrowed } else { Reached::Directly };
            Ok(Place { reached, ..self.e.declare(&ty, name)? })
        }
    }

    fn block(&mut self, index: BlockIndex) -> BlockId {
        *self.blocks[index].get_or_insert_with(|| {
            self.waiting.push(index);
            self.e.out.block()
        })
    }

    fn unwind(&mut self, unwind: Unwind) -> Option<BlockId> {
        match unwind {
            Unwind::Continue => None,
            Unwind::Cleanup(block) => Some(self.block(block)),
            Unwind::Terminate | Unwind::Unreachable => {
                Some(*self.abort.get_or_insert_with(|| self.e.abort_block()))
            }
        }
    }

    fn is_foreign(&self, callee: &model::Operand) -> bool {
        match self.body.operand_ty(callee).kind() {
            TyKind::FnItem(ValuePath::Item { def, .. }) => {
                self.e.cx.store.item(*def).as_function().is_some_and(|it| it.is_foreign)
            }
            TyKind::FnPtr(signature) => signature.abi.is_some(),
            _ => false,
        }
    }

    fn go_to(&mut self, target: BlockIndex) {
        self.e.leave_temporaries();
        let target = self.block(target);
        self.e.out.jump(target);
    }

    fn lower_block(&mut self, block: &model::BasicBlock) -> Lowered<()> {
        for statement in &block.statements {
            self.move_to(&statement.span);
            self.statement(&statement.kind)?;
            self.e.leave_temporaries();
        }
        self.move_to(&block.terminator.span);
        if let Some(next) = self.contract(block)? {
            self.go_to(next);
            return Ok(());
        }
        self.terminator(&block.terminator.kind)
    }

    pub fn statement(&mut self, statement: &StatementKind) -> Lowered<()> {
        match statement {
            StatementKind::Assign(place, rvalue) => self.assign(place, rvalue)?,
            StatementKind::Mention(place) => {
                let base = self.locals[place.local].clone()?;
                self.project(base, place, Purpose::Address)?;
            }
            StatementKind::SetDiscriminant { place, variant } => {
                let place = self.place(place)?;
                self.e.set_variant(&place, *variant)?;
            }
            StatementKind::StorageLive(local) => {
                if let Ok(place) = &self.locals[*local] {
                    self.e.enter(place)
                }
            }
            StatementKind::StorageDead(local) => {
                if let Ok(place) = &self.locals[*local] {
                    self.e.leave(place)
                }
            }
            StatementKind::Assume(condition) => {
                let condition = self.scalar(condition)?;
                self.e.require(condition, "what the code assumes is false");
            }
            StatementKind::CopyNonOverlapping { source, dest, count } => {
                let (from, to, count) =
                    (self.operand(source)?, self.operand(dest)?, self.operand(count)?);
                self.e.copy_elements(&from, &to, &count, false)?;
            }
            StatementKind::Unknown(reason) => return Err(reason.clone()),
        }
        Ok(())
    }

    fn scalar(&mut self, operand: &model::Operand) -> Lowered<Operand> {
        let value = self.operand(operand)?;
        self.e.scalar(&value)
    }

    fn terminator(&mut self, terminator: &TerminatorKind) -> Lowered<()> {
        match terminator {
            TerminatorKind::Goto(target) => self.go_to(*target),
            TerminatorKind::Switch { value, cases, otherwise } => {
                let value = self.operand(value)?;
                let (size, value) = (self.e.scalar_size(&value.ty)?, self.e.scalar(&value)?);
                let cases =
                    cases.iter().map(|&(case, target)| (case, self.block(target))).collect();
                let default = self.block(*otherwise);
                self.e.out.terminate(Terminator::Switch { value, size, cases, default });
            }
            TerminatorKind::Return => {
                self.check_postconditions()?;
                if self.initialising.is_none() {
                    self.e.assign(&self.frame.result, &self.locals[0].clone()?)?;
                }
                self.e.return_from(self.frame);
            }
            TerminatorKind::Unreachable => {
                self.e.invalid("a value is none of those that its type allows")
            }
            TerminatorKind::Resume => self.e.out.terminate(Terminator::Unwind),
            TerminatorKind::Terminate => {
                self.e.out.emit(Op::ExcuseLeaks);
                self.e.out.terminate(Terminator::Halt);
            }
            TerminatorKind::Drop { place, target, unwind } => {
                let (place, unwind) = (self.place(place)?, self.unwind(*unwind));
                self.e.drop(&place, unwind)?;
                self.go_to(*target);
            }
            TerminatorKind::Call { callee, args, dest, target, unwind } => {
                let unwind = match unwind {
                    Unwind::Unreachable if self.is_foreign(callee) => Some(self.e.unwound_block()),
                    _ => self.unwind(*unwind),
                };
                self.call(callee, args, dest, unwind)?;
                match target {
                    Some(target) => self.go_to(*target),
                    None => self.e.invalid("a function returns that is declared never to return"),
                }
            }
            TerminatorKind::Assert { condition, expected, kind, target, unwind } => {
                let condition = self.scalar(condition)?;
                let (passed, failed) = (self.block(*target), self.e.out.block());
                let (nonzero, zero) = if *expected { (passed, failed) } else { (failed, passed) };
                self.e.out.branch(condition, 1, nonzero, zero);
                self.e.out.switch_to(failed);
                if *kind == AssertKind::Overflow {
                    // A release build wraps.
                    let [wraps, panics] = [(); 2].map(|()| self.e.out.block());
                    self.e.out.terminate(Terminator::Choice {
                        kind: ChoiceKind::Failure,
                        targets: vec![wraps, panics],
                    });
                    let remark = |text: &str| Op::Narrate { text: text.into(), values: Vec::new() };
                    self.e.out.switch_to(wraps);
                    self.e.out.emit(remark(script::WRAPS));
                    self.e.out.jump(passed);
                    self.e.out.switch_to(panics);
                    self.e.out.emit(remark(script::OVERFLOWS));
                }
                let unwind = self.unwind(*unwind);
                self.e.panic(unwind);
            }
            TerminatorKind::Unknown(reason) => return Err(reason.clone()),
        }
        Ok(())
    }

    fn call(
        &mut self,
        callee: &model::Operand,
        operands: &[model::Operand],
        result: &model::Place,
        unwind: Option<BlockId>,
    ) -> Lowered<()> {
        let function = self.operand(callee)?;
        if let TyKind::FnItem(ValuePath::Item { def, args: types }) = function.ty.kind()
            && let Some(name) = self.e.cx.builtin_name(*def)
        {
            let text = operands.iter().find_map(literal);
            let args = operands.iter().map(|operand| {
                if literal(operand).is_some() { Ok(Place::unit()) } else { self.operand(operand) }
            });
            let args = args.collect::<Lowered<Vec<_>>>()?;
            let dest = self.place(result)?;
            return self.e.builtin(&name, types, &args, text, &dest, unwind);
        }
        let mut args =
            operands.iter().map(|operand| self.operand(operand)).collect::<Lowered<Vec<_>>>()?;
        let dest = self.place(result)?;
        // In a constant, a call such as `Duration::from_secs(1)` has no effect but its result.
        if self.initialising.is_some()
            && self.e.cx.is_inert(&dest.ty)
            && !args
                .iter()
                .any(|arg| self.e.cx.reaches(&arg.ty, &mut |_, it| pointee(it).is_some()))
        {
            return self.e.make_named(&dest, true);
        }
        self.note_duplicating_call(callee)?;
        let (signature, target) = match function.ty.kind() {
            TyKind::FnPtr(signature) => (signature.clone(), self.e.scalar(&function)?),
            TyKind::FnItem(path) => {
                let callee = self.resolve(path, callee, &args, &dest, result)?;
                let item = if let ValuePath::Item { def, .. } = path {
                    Some(self.e.cx.store.item(*def))
                } else {
                    None
                };
                match item
                    .as_ref()
                    .and_then(|item| item.as_function())
                    .filter(|function| function.is_foreign)
                {
                    Some(function) => {
                        let Callee { id, inputs, output } = callee;
                        (
                            Signature { inputs, output, ..function.signature.clone() },
                            Operand::Function(id),
                        )
                    }
                    None => {
                        self.check_types(&callee, &args, &dest)?;
                        self.distrust_receiver(path, &args)?;
                        return self.e.call(&callee, &args, &dest, unwind);
                    }
                }
            }
            _ => return Err(self.e.cx.no_model(&function.ty)),
        };
        // C may write to an aggregate that it is passed.
        for arg in &mut args {
            if let Location::Memory(_) = arg.location {
                let copy = self.e.temporary(&arg.ty)?;
                self.e.assign(&copy, arg)?;
                *arg = copy;
            }
        }
        if signature.variadic && signature.inputs.len() <= args.len() {
            let extra = args.split_off(signature.inputs.len());
            args.push(self.e.variadic_buffer(&extra)?);
        }
        self.e.call_as(target, &function.ty, &signature, &args, &dest, unwind)
    }

    /// A model does not read every field that std's method does.
    fn distrust_receiver(&mut self, path: &ValuePath, args: &[Place]) -> Lowered<()> {
        if let (ValuePath::Inherent { self_ty, .. }, Some(receiver)) = (path, args.first())
            && matches!(receiver.ty.kind(), TyKind::Ref { pointee, .. } if pointee == self_ty)
            && self.e.cx.std_name(self_ty).starts_with("collections::")
            && !self.e.cx.is_model(self.def)
        {
            let receiver = self.e.deref(receiver)?;
            self.e.distrust(&receiver)?;
        }
        Ok(())
    }

    fn resolve(
        &mut self,
        path: &ValuePath,
        written: &model::Operand,
        args: &[Place],
        dest: &Place,
        result: &model::Place,
    ) -> Lowered<Callee> {
        let mut path = path.clone();
        self.note_layout_query(&path, result.local);
        if let ValuePath::Inherent { self_ty, name, .. } = &mut path
            && &**name == "leak"
            && &*self.e.cx.std_name(self_ty) == "boxed::Box"
            && becomes_raw_pointer(self.e.cx, self.body, result)
        {
            *name = "leak_to_pointer".into();
        }
        if let ValuePath::Inherent { self_ty, name, .. } = &mut path
            && (&*self.e.cx.std_name(self_ty), &**name) == ("vec::Vec", "set_len")
            && self.e.cx.store.item(self.def).as_function().is_some_and(|it| it.signature.is_unsafe)
        {
            *name = "set_len_for_caller".into();
        }
        if let (ValuePath::Inherent { self_ty, name, .. }, [template, _]) = (&mut path, args)
            && (&*self.e.cx.std_name(self_ty), &**name) == ("fmt::Arguments", "new")
            && super::templates::may_pick_arguments(self.body, &template.ty)
        {
            *name = "new_by_template".into();
        }
        let inputs: Vec<Ty> = args.iter().map(|arg| arg.ty.clone()).collect();
        self.e.cx.resolve(&path, Some((&inputs, &dest.ty))).or_else(|reason| {
            let Some(code) = self.by_signature(written, inputs, &dest.ty) else {
                return Err(reason);
            };
            let cx = &mut *self.e.cx;
            match &path {
                // The models lack this method of one of std's traits, and the caller has written it.
                ValuePath::Trait { trait_ref, name, args }
                    if args.is_empty()
                        && cx.stand_in_has(trait_ref)
                        && cx.store.item(trait_ref.def).member(name).is_none() =>
                {
                    cx.callback("", code).map_err(|_| reason)
                }
                _ => cx.unmodelled_function(&path, code).ok_or(reason),
            }
        })
    }

    /// A call that goes by the types of its operands, if the function is safe.
    fn by_signature(
        &self,
        callee: &model::Operand,
        inputs: Vec<Ty>,
        output: &Ty,
    ) -> Option<Unread> {
        let callee = self.body.operand_ty(callee);
        let TyKind::FnItem(path) = callee.kind() else { return None };
        self.body.safe_functions.contains(path).then_some(())?;
        let brief = self.body.brief_borrows.get(path);
        let mut code = Unread::new(inputs, output.clone());
        code.sources.retain(|source| {
            !brief.is_some_and(|brief| brief.contains(&source.input))
                || pointee(&code.inputs[source.input]).is_none_or(|ty| self.e.cx.has_borrow(ty))
        });
        Some(code)
    }

    /// Guards against a model whose parameters are not std's, and against a path that was misread.
    fn check_types(&self, callee: &Callee, args: &[Place], dest: &Place) -> Lowered<()> {
        let cx = &*self.e.cx;
        let mut pairs = callee.inputs.iter().zip(args).chain([(&callee.output, dest)]);
        let Some((wanted, given)) = pairs.find(|(wanted, given)| !cx.agree(wanted, &given.ty))
        else {
            return Ok(());
        };
        let [wanted, given] = [wanted, &given.ty].map(|ty| cx.store.display(ty));
        Err(reason!(
            "a call to `{}` with a `{given}` for its `{wanted}`",
            cx.program.functions[callee.id].name
        ))
    }

    /// The place that MIR's place means. Nothing is read but the pointers on the way.
    pub fn place(&mut self, written: &model::Place) -> Lowered<Place> {
        let base = self.locals[written.local].clone()?;
        self.project(base, written, Purpose::Access)
    }

    pub fn project(
        &mut self,
        mut place: Place,
        written: &model::Place,
        purpose: Purpose,
    ) -> Lowered<Place> {
        let last = written.projections.iter().rposition(|it| *it == Projection::Deref);
        let (mut variant, mut origin) = (0, None);
        for (position, projection) in written.projections.iter().enumerate() {
            place = match projection {
                Projection::Deref => {
                    if place.reached > Reached::Directly {
                        self.e.distrust(&place)?;
                    }
                    let mut target = self.e.deref(&place)?;
                    if let Location::Memory(address) = &mut target.location
                        && self.source.is_some()
                    {
                        address.access.pointer =
                            self.name_of(written.local, &written.projections[..position]);
                    }
                    if target.reached == Reached::ByRawPointer {
                        match purpose {
                            Purpose::Reference if Some(position) == last => {}
                            Purpose::Address if Some(position) == last => {
                                origin = Some(target.clone())
                            }
                            _ => self.e.require_aligned(&target)?,
                        }
                    }
                    target
                }
                Projection::Field(index, ty) => {
                    let variant = std::mem::take(&mut variant);
                    self.note_field(&place)?;
                    // No type holds itself, so this is the field of a wrapper that is read as its
                    // contents.
                    if self.ty(ty) == place.ty {
                        place
                    } else {
                        self.e.field(&place, variant, *index)?
                    }
                }
                Projection::Downcast(name) => {
                    let item = if let TyKind::Adt { def, .. } = place.ty.kind() {
                        Some(self.e.cx.store.item(*def))
                    } else {
                        None
                    };
                    let found = item.and_then(|item| {
                        item.as_adt()?.variants.iter().position(|variant| variant.name == *name)
                    });
                    variant = found.ok_or_else(|| self.e.cx.no_model(&place.ty))?;
                    place
                }
                Projection::Index(index) => {
                    let index = self.e.scalar(&self.locals[*index].clone()?)?;
                    self.e.element(&place, index)?
                }
                Projection::ConstantIndex { offset, from_end } => {
                    let index = if *from_end {
                        self.length_less(&place, *offset)?
                    } else {
                        constant(*offset)
                    };
                    self.e.element(&place, index)?
                }
                Projection::Subslice { from, to, from_end } => {
                    let first = self.e.element(&place, constant(*from))?;
                    let length = if *from_end {
                        self.length_less(&place, from + to)?
                    } else {
                        constant(to - from)
                    };
                    match (place.ty.kind(), length) {
                        (TyKind::Array(element, _), Operand::Const(length)) => first.as_type(
                            Ty::new(TyKind::Array(element.clone(), Ty::new(TyKind::Const(length)))),
                        ),
                        _ => Place { metadata: Some(length), ..first.as_type(place.ty.clone()) },
                    }
                }
                Projection::Cast(ty) => place.as_type(self.ty(ty)),
            };
        }
        origin.map_or(Ok(()), |origin| self.e.require_part_of(&origin, &place))?;
        Ok(place)
    }

    fn note_field(&mut self, owner: &Place) -> Lowered<()> {
        let cx = &mut *self.e.cx;
        let layout = cx.layout(&owner.ty)?;
        match &*cx.std_name(&owner.ty) {
            _ if cx.is_model(self.def) => {}
            // MIR opens a `Box` to dereference it.
            "boxed::Box" if owner.reached > Reached::Directly => self.e.distrust(owner)?,
            "" if layout.is_union => {
                let fields = layout.fields[0].iter().map(|(_, field)| field);
                let fields: Vec<&Ty> =
                    fields.filter(|it| cx.layout(it).is_ok_and(|it| it.size > 0)).collect();
                for (index, field) in fields.iter().enumerate() {
                    fields[..index].iter().for_each(|other| cx.add_pun_of(field, other));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn length_less(&mut self, place: &Place, count: u64) -> Lowered<Operand> {
        Ok(match self.e.elements(place)?.1 {
            Operand::Const(length) => Operand::Const(length.wrapping_sub(count.into())),
            length => self.e.word_op(shapecheck_ir::BinaryOp::Sub, length, constant(count)),
        })
    }
}

fn literal(operand: &model::Operand) -> Option<Text> {
    match operand {
        model::Operand::Const(model::Constant { value: ConstValue::Bytes(bytes), .. }) => {
            Some(String::from_utf8_lossy(bytes).into())
        }
        _ => None,
    }
}

/// What is done with a place. It decides what the last pointer on the way there must be like.
#[derive(Clone, Copy)]
pub enum Purpose {
    Access,
    Reference,
    Address,
}
