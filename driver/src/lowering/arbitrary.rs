//! All that safe code could do: make any value, read all of one, or act on a signature.

use shapecheck_ir::{Address, BinaryOp, ChoiceKind, Op, Operand, Terminator, Text};

use super::calls::Frame;
use super::instance::Instance;
use super::place::constant;
use super::traits::Answer;
use super::types::{has_reference, pointee};
use super::{Callee, Emitter, Lowered, Lowerer, Place, reason};
use crate::model::{AdtKind, Ty, TyKind, ValuePath, Visibility};

impl Lowerer<'_> {
    /// Whether [`Emitter::make_any`] covers every value that safe code can make of the type.
    pub fn can_make(&mut self, ty: &Ty) -> bool {
        self.can_make_within(ty, &mut Vec::new())
    }

    fn can_make_within(&mut self, ty: &Ty, open: &mut Vec<Ty>) -> bool {
        if open.contains(ty) {
            return true;
        }
        let parts = match ty.kind() {
            TyKind::Bool
            | TyKind::Char
            | TyKind::Int(_)
            | TyKind::Float(_)
            | TyKind::StandIn { .. } => Vec::new(),
            TyKind::Ptr { pointee, .. } => return !self.is_unsized(pointee),
            TyKind::Ref { pointee, .. } => vec![Ty::adt(
                self.store.std_type("boxed::Box"),
                vec![pointee.clone(), Ty::adt(self.store.std_type("alloc::Global"), Vec::new())],
            )],
            // In `struct F(pub fn(F))`, each callback can make and call another.
            TyKind::FnPtr(_) if self.open_callbacks.contains(ty) => return false,
            TyKind::FnPtr(signature) => {
                self.open_callbacks.push(ty.clone());
                let (inputs, output) = (signature.inputs.clone(), signature.output.clone());
                let can_make = self.open_callbacks.len() < 32
                    && !signature.is_unsafe
                    && !signature.variadic
                    && self.callback("", inputs, output).is_ok();
                self.open_callbacks.pop();
                return can_make;
            }
            TyKind::Array(element, _) => vec![element.clone()],
            TyKind::Tuple(fields) => fields.clone(),
            TyKind::Adt { .. }
                if self.is_inert(ty) || &*self.std_name(ty) == "marker::PhantomData" =>
            {
                Vec::new()
            }
            TyKind::Adt { .. } if self.boxed_object(ty).is_some() => Vec::new(),
            TyKind::Adt { args, .. } if self.has_model_trait("stand_in::Arbitrary", ty) => {
                let contents = |arg: &Ty| match arg.kind() {
                    TyKind::Slice(element) => element.clone(),
                    _ => arg.clone(),
                };
                args.iter().map(contents).filter(|arg| !self.is_unsized(arg)).collect()
            }
            TyKind::Adt { def, .. } => {
                let item = self.store.item(*def);
                let is_open = item.as_adt().is_some_and(|adt| {
                    adt.kind != AdtKind::Union
                        && adt
                            .variants
                            .iter()
                            .flat_map(|variant| &variant.fields)
                            .all(|field| field.visibility == Visibility::Public)
                });
                let Some(variants) = self.variants(ty).ok().filter(|_| is_open) else {
                    return false;
                };
                variants.concat()
            }
            TyKind::Never => Vec::new(),
            _ => return false,
        };
        open.push(ty.clone());
        let all = open.len() < 32 && parts.iter().all(|part| self.can_make_within(part, open));
        open.pop();
        all
    }

    /// For a `Box<dyn Trait>`, a box of the stand-in that it is made from.
    fn boxed_object(&mut self, ty: &Ty) -> Option<Ty> {
        let TyKind::Adt { def, args, .. } = ty.kind() else { return None };
        let [object, allocator] = &args[..] else { return None };
        (&*self.std_path(*def) == "boxed::Box").then_some(())?;
        Some(Ty::adt(*def, vec![self.object_stand_in(object)?, allocator.clone()]))
    }

    fn has_model_trait(&mut self, path: &str, ty: &Ty) -> bool {
        let is_models = !matches!(ty.kind(), TyKind::Adt { def, .. } if !self.is_model(*def));
        is_models && self.answer(&self.std_trait(path, vec![ty.clone()])) == Answer::Yes
    }

    /// Whether observing, overwriting and dropping cover all that safe code can do with a value.
    fn can_receive(&mut self, ty: &Ty) -> bool {
        match ty.kind() {
            TyKind::Ptr { .. } => true,
            TyKind::Tuple(fields) => fields.iter().all(|field| self.can_receive(field)),
            _ => {
                let target = pointee(ty).unwrap_or(ty);
                let hides_effects = target.any(&mut |part| {
                    matches!(
                        part.kind(),
                        TyKind::Ref { mutable: true, .. } | TyKind::FnPtr(_) | TyKind::Dyn { .. }
                    ) || self.std_name(part).starts_with("cell::")
                });
                !hides_effects && self.can_make(ty)
            }
        }
    }

    /// Safe code of the caller's, with this signature.
    pub(super) fn callback(
        &mut self,
        subject: &str,
        inputs: Vec<Ty>,
        output: Ty,
    ) -> Lowered<Callee> {
        if let Some(input) = inputs.iter().find(|input| !self.can_receive(input)) {
            return Err(reason!(
                "{subject}, which may use its `{}` in any way",
                self.store.display(input)
            ));
        }
        let is_own_state = |input: &Ty| {
            pointee(input).is_some_and(|ty| matches!(ty.kind(), TyKind::StandIn { .. }))
        };
        let lent = inputs.iter().skip(inputs.first().is_some_and(is_own_state).into());
        if !self.can_make(&output) || has_reference(&output) && lent.into_iter().any(has_reference)
        {
            return Err(reason!(
                "{subject}, which may return any `{}`",
                self.store.display(&output)
            ));
        }
        let instance =
            Instance::Safe { inputs: inputs.clone(), output: output.clone(), name: None };
        Ok(self.declare(instance, "the caller's code", inputs, output))
    }

    /// A safe function of std that has no model, if it can reach no code or memory but std's own.
    pub(super) fn unmodelled_function(
        &mut self,
        path: &ValuePath,
        inputs: Vec<Ty>,
        output: Ty,
    ) -> Option<Callee> {
        let is_std = match path {
            ValuePath::Item { def, .. }
            | ValuePath::Trait { trait_ref: crate::model::TraitRef { def, .. }, .. } => {
                self.is_model(*def)
            }
            ValuePath::Inherent { .. } => true,
            ValuePath::Constructor { .. } => false,
        };
        let mut mentioned = [&inputs[..], std::slice::from_ref(&output)].concat();
        path.map(&mut |ty| {
            mentioned.push(ty.clone());
            ty.clone()
        });
        let reaches_further = mentioned.iter().any(|ty| {
            ty.any(&mut |part| match part.kind() {
                TyKind::Adt { def, .. } => {
                    !self.is_model(*def) || self.std_path(*def).starts_with("mem::")
                }
                TyKind::Bool
                | TyKind::Char
                | TyKind::Int(_)
                | TyKind::Float(_)
                | TyKind::Str
                | TyKind::Never
                | TyKind::Const(_)
                | TyKind::Ref { .. }
                | TyKind::Array(..)
                | TyKind::Slice(_)
                | TyKind::Tuple(_) => false,
                _ => true,
            })
        });
        // A borrow that it returned, or stored through a `&mut`, could point into its arguments.
        let keeps_borrows =
            has_reference(&output) || inputs.iter().filter_map(pointee).any(has_reference);
        if !is_std
            || reaches_further
            || keeps_borrows
            || !inputs.iter().all(|input| self.can_receive(input))
            || !self.can_make(&output)
        {
            return None;
        }
        let name = self.spell(path);
        let instance = Instance::Safe {
            inputs: inputs.clone(),
            output: output.clone(),
            name: Some(name.as_str().into()),
        };
        Some(self.declare(instance, name, inputs, output))
    }
}

impl Emitter<'_, '_> {
    /// Writes any value that safe code could make. It never unwinds.
    pub fn make_any(&mut self, dest: &Place) -> Lowered<()> {
        let ty = &dest.ty;
        let callee = match ty.kind() {
            TyKind::Int(_) | TyKind::Float(_) | TyKind::Ptr { .. } => {
                let size = self.scalar_size(ty)?;
                let value = self.out.define(size, |dest| Op::Input { dest });
                return self.set(dest, value);
            }
            TyKind::Bool => {
                let value = self.choice(ChoiceKind::Even);
                return self.set(dest, value);
            }
            TyKind::FnPtr(signature) => {
                let (inputs, output) = (signature.inputs.clone(), signature.output.clone());
                let mut callee =
                    self.cx.callback("a function pointer", inputs.clone(), output.clone())?;
                if signature.abi.as_ref().is_some_and(|abi| !abi.ends_with("-unwind")) {
                    let instance = Instance::NoUnwind { inputs, output };
                    callee = self.cx.declare(instance, "a callback", callee.inputs, callee.output);
                }
                return self.set(dest, Operand::Function(callee.id));
            }
            TyKind::StandIn { .. } => {
                self.cx.method("stand_in::Arbitrary", &self.cx.behind(ty), "arbitrary")?
            }
            _ if self.cx.is_inert(ty) => return self.make_unknown(dest),
            _ if let Some(concrete) = self.cx.boxed_object(ty) => {
                let boxed = self.temporary(&concrete)?;
                self.make_any(&boxed)?;
                return self.unsize(dest, &boxed);
            }
            _ if !self.cx.can_make(ty) => {
                return Err(reason!("an arbitrary `{}`", self.cx.store.display(ty)));
            }
            _ if self.cx.has_model_trait("stand_in::Arbitrary", ty) => {
                self.cx.method("stand_in::Arbitrary", ty, "arbitrary")?
            }
            _ => self.cx.declare(
                Instance::Any(ty.clone()),
                format!("any::<{}>", self.cx.store.display(ty)),
                Vec::new(),
                ty.clone(),
            ),
        };
        // Running out of memory is the only way to panic here, and that run is of no interest.
        let abort = self.abort_block();
        self.call(&callee, &[], dest, Some(abort))
    }

    /// The key that a stand-in's comparisons go by, if it owns a block and can be compared.
    pub fn boxed_key(&mut self, value: &Place) -> Option<Operand> {
        let ty = &value.ty;
        let is_compared =
            self.cx.stand_in_has(&self.cx.std_trait("cmp::PartialEq", vec![ty.clone(); 2]));
        let is_value = &*self.cx.std_name(&self.cx.behind(ty)) == "stand_in::Value";
        (is_compared && is_value && self.cx.needs_drop(ty)).then_some(())?;
        let from = Address::new(self.scalar(value).ok()?, 0);
        Some(self.out.define(1, |dest| Op::Load { dest, from }))
    }

    pub(super) fn make_unknown(&mut self, dest: &Place) -> Lowered<()> {
        let size = self.scalar_size(&dest.ty)?;
        let mut value = self.out.define(size, |dest| Op::Unknown { dest });
        if *dest.ty.kind() == TyKind::Bool {
            value = self.out.binary(BinaryOp::And, 1, value, constant(1));
        }
        self.set(dest, value)
    }

    pub(super) fn make_any_parts(&mut self, dest: &Place) -> Lowered<()> {
        let layout = self.cx.layout(&dest.ty)?;
        if !layout.is_inhabited {
            self.out.emit(Op::Assume(constant(0)));
            return Ok(());
        }
        let targets: Vec<_> = layout.fields.iter().map(|_| self.out.block()).collect();
        let done = self.out.block();
        self.out.terminate(match targets[..] {
            [only] => Terminator::Jump(only),
            _ => Terminator::Choice { kind: ChoiceKind::Even, targets: targets.clone() },
        });
        for (variant, block) in targets.into_iter().enumerate() {
            self.out.switch_to(block);
            let mut fields = Vec::new();
            for (_, ty) in &layout.fields[variant] {
                let field = self.temporary(ty)?;
                self.make_any(&field)?;
                fields.push(field);
            }
            self.build(dest, variant, &fields)?;
            self.out.jump(done);
        }
        self.out.switch_to(done);
        Ok(())
    }

    /// Reads all that safe code outside the type's module can reach from the place. It never
    /// unwinds.
    pub fn observe(&mut self, place: &Place) -> Lowered<()> {
        let ty = self.cx.behind(&place.ty);
        let callee = match ty.kind() {
            TyKind::Ref { .. } => {
                let target = self.deref(place)?;
                self.touch(&target)?;
                return self.observe(&target);
            }
            TyKind::Str | TyKind::Dyn { .. } | TyKind::Closure { .. } => return Ok(()),
            _ if self.cx.has_model_trait("stand_in::Observe", &ty) => {
                self.cx.method("stand_in::Observe", &ty, "observe")?
            }
            _ if self.cx.variants(&ty).is_err() => return self.require_initialised(place),
            _ => {
                let name = format!("observe::<{}>", self.cx.store.display(&ty));
                self.cx.declare(
                    Instance::Observe(ty.clone()),
                    name,
                    vec![Ty::reference(false, ty.clone())],
                    Ty::unit(),
                )
            }
        };
        let (reference, abort) = (self.borrow(place, false)?, self.abort_block());
        self.call(&callee, &[reference], &Place::unit(), Some(abort))
    }

    pub(super) fn observe_parts(&mut self, reference: &Place) -> Lowered<()> {
        let place = self.deref(reference)?;
        let layout = self.cx.layout(&place.ty)?;
        if layout.is_union {
            return Ok(());
        }
        let item = if let TyKind::Adt { def, .. } = place.ty.kind() {
            Some(self.cx.store.item(*def))
        } else {
            None
        };
        let adt = item.as_ref().and_then(|item| item.as_adt());
        let done = self.out.block();
        for (variant, block) in self.match_variant(&place)? {
            self.out.switch_to(block);
            for index in 0..layout.fields[variant].len() {
                if adt.is_none_or(|adt| {
                    adt.variants[variant].fields[index].visibility == Visibility::Public
                }) {
                    let field = self.field(&place, variant, index)?;
                    self.observe(&field)?;
                }
            }
            self.out.jump(done);
        }
        self.out.switch_to(done);
        Ok(())
    }

    /// The body of a callback, or of the function of std called `name`.
    pub(super) fn act_safely(
        &mut self,
        name: Option<&Text>,
        Frame { params, result }: &Frame,
    ) -> Lowered<()> {
        let is_number =
            matches!(result.ty.kind(), TyKind::Int(_) | TyKind::Float(_) | TyKind::Bool);
        if let Some(name) = name {
            self.out.emit(Op::Assumption(reason!(
                "`{name}`, which has no model, does only what its signature allows"
            )));
            let writes = params
                .iter()
                .any(|param| matches!(param.ty.kind(), TyKind::Ref { mutable: true, .. }));
            if writes || !(is_number || self.cx.is_inert(&result.ty) || result.ty == Ty::unit()) {
                self.out.emit(Op::Approximate);
            }
        } else if has_reference(&result.ty) {
            let text = "references that a parameter's methods return are not kept too long";
            self.out.emit(Op::Assumption(text.into()));
        }
        for param in params {
            self.observe(param)?;
        }
        for param in params {
            self.use_up(param)?;
        }
        let (returns, panics) = (self.out.block(), self.out.block());
        self.out.terminate(Terminator::Choice {
            kind: ChoiceKind::Failure,
            targets: vec![returns, panics],
        });
        self.out.switch_to(panics);
        if name.is_some() {
            self.out.emit(Op::Approximate);
        }
        self.panic(None);
        self.out.switch_to(returns);
        if name.is_some() && is_number { self.make_unknown(result) } else { self.make_any(result) }
    }

    /// Overwrites what a `&mut` points to, and drops anything else.
    fn use_up(&mut self, value: &Place) -> Lowered<()> {
        match value.ty.kind() {
            TyKind::Tuple(fields) => (0..fields.len()).try_for_each(|index| {
                let field = self.field(value, 0, index)?;
                self.use_up(&field)
            }),
            TyKind::Ref { mutable: true, pointee, .. } => {
                let callee = match pointee.kind() {
                    TyKind::Slice(element) => self
                        .cx
                        .model_function("stand_in::overwrite_slice", vec![element.clone()])?,
                    _ => self.cx.model_function("stand_in::overwrite", vec![pointee.clone()])?,
                };
                self.call(&callee, std::slice::from_ref(value), &Place::unit(), None)
            }
            _ => self.drop(value, None),
        }
    }
}
