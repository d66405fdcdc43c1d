//! Calls to safe code that is not read: the caller's, and that of a library with no model.
//!
//! Such code does all that its signature allows. It reads its arguments, overwrites what it is lent
//! by `&mut`, drops what it is given, and then panics or returns any value.

use std::rc::Rc;

use shapecheck_ir::{ChoiceKind, Op, Terminator, Text};

use super::borrows::Source;
use super::calls::Frame;
use super::choices::give_up_proof;
use super::closures::Closure;
use super::instance::Instance;
use super::opaque::Opaque;
use super::types::{is_reference, pointee};
use super::{Callee, Emitter, Lowered, Lowerer, Place, reason};
use crate::model::{TraitRef, Ty, TyKind, ValuePath};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Unread {
    /// The name of a library's function. The caller's code has none.
    ///
    /// A caller can write code that does anything here, so runs through that are real. What a
    /// library does is only a guess.
    pub library: Option<Text>,
    /// Which method of a stand-in it is, if it is one.
    pub method: Option<(TraitRef, Text)>,
    pub inputs: Vec<Ty>,
    pub output: Ty,
    /// The arguments that the result may borrow from.
    pub sources: Vec<Source>,
    /// The arguments that it can call.
    pub closures: Vec<Closure>,
    /// Whether a token in the result may borrow from an argument, which a token does not show.
    pub hides_borrow: bool,
}

impl Unread {
    /// Code whose lifetimes are not known, so that its result may borrow from any argument.
    pub fn new(inputs: Vec<Ty>, output: Ty) -> Unread {
        let sources = (0..inputs.len()).map(Source::possible).collect();
        Unread {
            library: None,
            method: None,
            inputs,
            output,
            sources,
            closures: Vec::new(),
            hides_borrow: false,
        }
    }

    /// Whether the argument is only read, overwritten and dropped.
    fn is_data(&self, input: usize) -> bool {
        self.closures.iter().all(|closure| closure.input != input && closure.seed != Some(input))
    }

    fn data(&self) -> impl Iterator<Item = &Ty> {
        self.inputs.iter().enumerate().filter(|&(input, _)| self.is_data(input)).map(|(_, ty)| ty)
    }
}

impl Lowerer<'_> {
    /// Safe code of the caller's. `subject` names it if it is unsupported.
    pub(super) fn callback(&mut self, subject: &str, mut code: Unread) -> Lowered<Callee> {
        if let Some(input) = code.data().find(|input| !self.can_receive(input)) {
            let input = self.store.display(input);
            return Err(reason!("{subject}, which may use its `{input}` in any way"));
        }
        self.keep_real_sources(&mut code);
        if !code.closures.iter().any(|closure| closure.gives_result) && !self.can_produce(&code) {
            let output = self.store.display(&code.output);
            return Err(reason!("{subject}, which may return any `{output}`"));
        }
        let (inputs, output) = (code.inputs.clone(), code.output.clone());
        Ok(self.declare(Instance::Unread(Rc::new(code)), "the caller's code", inputs, output))
    }

    /// A safe function of std that has no model.
    pub(super) fn unmodelled_function(&mut self, path: &ValuePath, code: Unread) -> Option<Callee> {
        let is_std = match path {
            ValuePath::Item { def, .. } => self.is_model(*def),
            ValuePath::Trait { trait_ref, .. } => self.is_model(trait_ref.def),
            ValuePath::Inherent { .. } => true,
            ValuePath::Constructor { .. } => false,
        };
        is_std.then(|| self.library_function(path, code))?
    }

    /// A library's safe function, if it can reach none of the checked crates' code and no raw pointer.
    pub(super) fn library_function(
        &mut self,
        path: &ValuePath,
        mut code: Unread,
    ) -> Option<Callee> {
        let name = self.spell(path);
        code.library = Some(name.as_str().into());
        let mut mentioned = [&code.inputs[..], std::slice::from_ref(&code.output)].concat();
        path.map(&mut |ty| {
            mentioned.push(ty.clone());
            ty.clone()
        });
        self.keep_real_sources(&mut code);
        let fits = mentioned.iter().all(|ty| !self.reaches(ty, &mut Self::is_beyond_library))
            && code.inputs.iter().all(|input| self.can_receive(input))
            && (0..code.inputs.len()).all(|input| !self.may_store_borrow(&code, input))
            && self.can_produce(&code);
        let (inputs, output) = (code.inputs.clone(), code.output.clone());
        fits.then(|| self.declare(Instance::Unread(Rc::new(code)), name, inputs, output))
    }

    /// Whether a library could do more with the type than its signature says.
    fn is_beyond_library(&mut self, ty: &Ty) -> bool {
        match ty.kind() {
            TyKind::Adt { def, .. } => {
                let name = self.std_path(*def);
                self.store.selected().contains(&self.store.crate_of(*def))
                    || name.starts_with("mem::")
                    || name.starts_with("ptr::")
            }
            TyKind::Bool
            | TyKind::Char
            | TyKind::Int(_)
            | TyKind::Float(_)
            | TyKind::Str
            | TyKind::Never
            | TyKind::Const(_) | TyKind::Symbol { .. }
            | TyKind::Ref { .. }
            | TyKind::Array(..)
            | TyKind::Slice(_)
            | TyKind::Tuple(_)
            | TyKind::StandIn { .. }
            // Only a value could run the code of its concrete type, and none can be received.
            | TyKind::Dyn { .. }
            | TyKind::Erased => false,
            TyKind::Ptr { .. }
            | TyKind::FnItem(_)
            | TyKind::FnPtr(_)
            | TyKind::Closure { .. }
            | TyKind::Param { .. }
            | TyKind::Projection { .. }
            | TyKind::Opaque { .. }
            | TyKind::Unevaluated(_)
            | TyKind::Unknown(_) => true,
        }
    }

    /// Whether the function could put a borrow behind this `&mut` that nothing would follow.
    fn may_store_borrow(&mut self, code: &Unread, input: usize) -> bool {
        let TyKind::Ref { mutable: true, pointee, .. } = code.inputs[input].kind() else {
            return false;
        };
        match self.opaque(pointee) {
            Some(Opaque::View) => code.sources.iter().any(|source| source.input != input),
            _ => self.has_borrow(pointee) && &*self.std_name(pointee) != "fmt::Formatter",
        }
    }

    /// Whether reading, overwriting and dropping cover all that safe code can do with a value.
    pub(super) fn can_receive(&mut self, ty: &Ty) -> bool {
        match ty.kind() {
            TyKind::Ptr { .. } => true,
            TyKind::Tuple(fields) => fields.iter().all(|field| self.can_receive(field)),
            _ if &*self.std_name(ty) == "fmt::Arguments" => true,
            _ => {
                let hides_effects = self.reaches(pointee(ty).unwrap_or(ty), &mut |cx, part| {
                    matches!(
                        part.kind(),
                        TyKind::Ref { mutable: true, .. } | TyKind::FnPtr(_) | TyKind::Dyn { .. }
                    ) || cx.std_name(part).starts_with("cell::")
                });
                !hides_effects && self.can_invent(ty)
            }
        }
    }
}

impl Emitter<'_, '_> {
    pub(super) fn act_by_signature(&mut self, code: &Unread, frame: &Frame) -> Lowered<()> {
        let Frame { params, result } = frame;
        let data = params.iter().enumerate().filter(|&(input, _)| code.is_data(input));
        let data: Vec<&Place> = data.map(|(_, param)| param).collect();
        let is_library = code.library.is_some();
        let is_number =
            matches!(result.ty.kind(), TyKind::Int(_) | TyKind::Float(_) | TyKind::Bool);
        let kind = self.cx.opaque(&result.ty);
        if is_library {
            // These results are marked as guesses, so they spoil only the runs that depend on them.
            let is_marked = is_number
                || matches!(kind, Some(Opaque::Inert | Opaque::Token))
                || result.ty == Ty::unit();
            let has_effects = data.iter().any(|param| {
                param.ty.any(&mut |part| matches!(part.kind(), TyKind::Ref { mutable: true, .. }))
                    || self.cx.needs_drop(&param.ty)
            });
            if has_effects || !is_marked {
                self.out.emit(Op::Approximate);
            }
        } else if code.sources.is_empty() && self.cx.has_borrow(&result.ty)
            || code.closures.iter().flat_map(Closure::kept).any(|ty| self.cx.has_borrow(ty))
        {
            let text = "references that a parameter's methods return are not kept too long";
            self.out.emit(Op::Assumption(text.into()));
        }
        if code.hides_borrow {
            let output = self.cx.store.display(&result.ty);
            give_up_proof(self.out, reason!("what a returned `{output}` borrows"));
        }
        data.iter().try_for_each(|param| self.observe(param))?;
        let given = self.spread(if is_library { &[] } else { &data })?;
        self.require_unaliased(&given)?;
        data.iter().try_for_each(|param| self.use_up(param))?;
        self.require_still_live(&given)?;
        if !code.closures.is_empty() {
            return self.act_with_closures(code, frame);
        }
        let (returns, panics) = (self.out.block(), self.out.block());
        self.out.terminate(Terminator::Choice {
            kind: ChoiceKind::Failure,
            targets: vec![returns, panics],
        });
        self.out.switch_to(panics);
        if is_library {
            self.out.emit(Op::Approximate);
        }
        self.panic(None);
        self.out.switch_to(returns);
        match kind {
            _ if is_library && is_number => self.make_unknown(result),
            Some(Opaque::Token) if is_library => self.make_token(result, false),
            _ => self.produce(result, code, params),
        }
    }

    /// Overwrites what a `&mut` points to, and drops anything else.
    pub(super) fn use_up(&mut self, value: &Place) -> Lowered<()> {
        match value.ty.kind() {
            TyKind::Tuple(fields) => (0..fields.len()).try_for_each(|index| {
                let field = self.field(value, 0, index)?;
                self.use_up(&field)
            }),
            // A view goes on borrowing what it did.
            TyKind::Ref { pointee, .. } if self.cx.opaque(pointee) == Some(Opaque::View) => Ok(()),
            TyKind::Ref { mutable: true, pointee, .. } => {
                let (name, ty) = match pointee.kind() {
                    TyKind::Slice(element) => ("stand_in::overwrite_slice", element),
                    _ if self.cx.is_text(pointee) => {
                        let overwrite =
                            self.cx.model_function("stand_in::overwrite_text", Vec::new())?;
                        return self.call(
                            &overwrite,
                            std::slice::from_ref(value),
                            &Place::unit(),
                            None,
                        );
                    }
                    // New borrows never dangle, so they do not cover the ones that were there.
                    _ if self.cx.reaches(pointee, &mut |_, part| is_reference(part)) => {
                        ("stand_in::perhaps_overwrite", pointee)
                    }
                    _ => ("stand_in::overwrite", pointee),
                };
                let overwrite = self.cx.model_function(name, vec![ty.clone()])?;
                self.call(&overwrite, std::slice::from_ref(value), &Place::unit(), None)
            }
            _ => self.drop(value, None),
        }
    }
}
