//! Tells what the stand-ins have and do, so that a program can be written with types like them.

use shapecheck_ir::{FunctionId, Text};

use super::Lowerer;
use super::instance::Instance;
use super::traits::Selection;
use crate::model::{Bound, TraitRef, Ty, TyKind};

/// A function that stands for code of the caller's.
pub struct Callback {
    pub function: FunctionId,
    /// None for a function pointer.
    pub method: Option<(TraitRef, Text)>,
    pub inputs: Vec<Ty>,
    pub output: Ty,
    pub closures: Vec<CalledClosure>,
}

/// A closure that such code is given.
pub struct CalledClosure {
    pub input: usize,
    pub function: FunctionId,
    pub args: Vec<(Ty, Passing)>,
    pub gives_result: bool,
    /// The input that is the first value of the accumulator.
    pub seed: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    Any,
    /// A reference to a value that is dropped after the call.
    Lent,
    Accumulator,
}

impl Lowerer<'_> {
    /// In the order of their functions.
    pub fn callbacks(&mut self) -> Vec<Callback> {
        let unread = self.instances.iter().filter_map(|(instance, callee)| match instance {
            Instance::Unread(code) if code.library.is_none() => Some((callee.id, code.clone())),
            _ => None,
        });
        let mut unread: Vec<_> = unread.collect();
        unread.sort_by_key(|it| it.0);
        let mut callbacks = Vec::new();
        for (function, code) in unread {
            let closures = code.closures.iter().filter_map(|closure| {
                Some(CalledClosure {
                    input: closure.input,
                    function: self.closure_method(closure, &code.inputs[closure.input]).ok()?.id,
                    args: closure.args.clone(),
                    gives_result: closure.gives_result,
                    seed: closure.seed,
                })
            });
            callbacks.push(Callback {
                function,
                closures: closures.collect(),
                method: code.method.clone(),
                inputs: code.inputs.clone(),
                output: code.output.clone(),
            });
        }
        callbacks
    }

    pub fn stand_in_traits(&self, ty: &Ty) -> Vec<TraitRef> {
        self.stand_ins.traits_of(ty)
    }

    pub fn is_call_trait(&mut self, trait_ref: &TraitRef) -> bool {
        self.std_path(trait_ref.def).starts_with("ops::Fn")
    }

    /// What a stand-in takes and gives, if it is a closure.
    pub fn closure_signature(&mut self, ty: &Ty) -> Option<(Vec<Ty>, Ty)> {
        let call = self.stand_in_traits(ty).into_iter().find(|it| self.is_call_trait(it))?;
        let TyKind::Tuple(inputs) = call.args.get(1)?.kind() else { return None };
        Some((inputs.clone(), self.associated_type(&call, &"Output".into())?))
    }

    pub fn associated_type(&mut self, trait_ref: &TraitRef, name: &Text) -> Option<Ty> {
        self.project(trait_ref, name, &[])
    }

    /// Whether the models have the stand-in's impl, as they do for `Clone` and `Ord`.
    pub fn has_modelled_impl(&mut self, trait_ref: &TraitRef) -> bool {
        self.modelled_impl(trait_ref).is_some()
    }

    /// The impls of stand-ins that it takes for these bounds to hold of `args`.
    pub fn impls_behind(&mut self, bounds: &[Bound], args: &[Ty]) -> Vec<TraitRef> {
        let (mut pending, mut seen, mut impls) = (self.about(bounds, args), Vec::new(), Vec::new());
        // Impls may ask for each other without end.
        while let Some(trait_ref) = pending.pop().filter(|_| seen.len() < 512) {
            if seen.contains(&trait_ref) {
                continue;
            }
            seen.push(trait_ref.clone());
            let (item, subject) = (self.store.item(trait_ref.def), trait_ref.self_ty());
            match self.select(&trait_ref) {
                Ok(Selection::Impl { def, args }) => {
                    pending.extend(self.about(&self.store.item(def).generics.bounds, &args))
                }
                Ok(Selection::StandIn) => {
                    pending.extend(self.about(&item.generics.bounds, &trait_ref.args));
                    for (name, _) in item.as_trait().into_iter().flat_map(|it| &it.items) {
                        let mut bounds = self.associated_bounds(&trait_ref, name);
                        for bound in &mut bounds {
                            if *bound.trait_ref.self_ty().kind() == TyKind::Erased
                                && let Some(ty) = self.associated_type(&trait_ref, name)
                            {
                                bound.trait_ref.args[0] = ty;
                            }
                        }
                        pending.extend(self.about(&bounds, &trait_ref.args));
                    }
                    impls.push(trait_ref);
                }
                // An impl that the compiler or std provides asks the same of its parts.
                Ok(Selection::BuiltIn | Selection::Dyn | Selection::Callable) | Err(_) => subject
                    .walk(&mut |part| {
                        let traits = self.stand_in_traits(part).into_iter();
                        pending.extend(traits.filter(|it| it.def == trait_ref.def));
                    }),
            }
        }
        impls
    }

    fn about(&mut self, bounds: &[Bound], args: &[Ty]) -> Vec<TraitRef> {
        bounds.iter().map(|it| it.trait_ref.map(&mut |ty| self.instantiate(ty, args))).collect()
    }
}
