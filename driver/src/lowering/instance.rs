//! Finds the code that a path means once its types are known, and declares a function for it.

use std::rc::Rc;

use shapecheck_ir::{FunctionId, Text};

use super::signature::Unread;
use super::traits::{Answer, Selection, or_unknown};
use super::types::unknown_part;
use super::{Lowered, Lowerer, reason};
use crate::model::{DefId, ItemKind, Local, TraitRef, Ty, TyKind, ValuePath};

/// A function of the program, and the types that it is called with.
#[derive(Clone, Debug)]
pub struct Callee {
    pub id: FunctionId,
    pub inputs: Vec<Ty>,
    pub output: Ty,
}

/// What the body of a function is made from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Instance {
    /// A function or a closure that has MIR.
    Body {
        def: DefId,
        args: Vec<Ty>,
    },
    /// Runs the body of a constant or a static for the sake of one of its locals.
    Initialiser {
        def: DefId,
        args: Vec<Ty>,
        local: Local,
    },
    /// Gives a copy of a constant that has a destructor.
    Constant {
        def: DefId,
        args: Vec<Ty>,
    },
    Builtin {
        name: Text,
        args: Vec<Ty>,
    },
    DropGlue(Ty),
    Constructor {
        ty: Ty,
        variant: usize,
    },
    /// `Clone::clone`, where the compiler provides it.
    Clone(Ty),
    /// A method of the `Fn` traits, for a closure or a function. The receiver may be a reference.
    Call {
        callable: Ty,
        receiver: Ty,
    },
    /// A closure that captures nothing, as a plain function.
    ClosurePointer(Ty),
    /// Calls a method through a vtable.
    Virtual {
        trait_ref: TraitRef,
        name: Text,
    },
    /// Calls a stand-in's method that does more than the only impls that can exist.
    Sealed {
        trait_ref: TraitRef,
        name: Text,
        args: Vec<Ty>,
    },
    /// Calls a trait's provided method for a stand-in whose override could not be modelled.
    Provided {
        def: DefId,
        args: Vec<Ty>,
        assumption: Text,
    },
    /// A callback with an ABI in which a panic aborts.
    NoUnwind {
        inputs: Vec<Ty>,
        output: Ty,
    },
    Any(Ty),
    Observe(Ty),
    /// Safe code that does all that its signature allows.
    Unread(Rc<Unread>),
}

/// The types at a call, which supply the arguments that a model has and std's function lacks.
pub(super) type CallTypes<'t> = Option<(&'t [Ty], &'t Ty)>;

/// Type arguments that are larger than this come from recursion that never ends.
const LARGEST_ARGUMENTS: usize = 400;

/// What kind of code a caller supplies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallersCode {
    Destructor,
    /// A method of a trait with laws, such as `clone` or `cmp`.
    Lawful,
    Any,
}

/// What keeps some code of the caller's from the checked code's memory, but for its hook.
#[derive(Clone, Copy)]
pub enum Isolation {
    /// It is given nothing that points there.
    Whole,
    /// It touches only what its arguments point to, and what the caller's own values own.
    ButForReferents,
}

impl Lowerer<'_> {
    /// The function that a path without parameters means.
    pub fn function(&mut self, path: &ValuePath) -> Lowered<Callee> {
        let path = path.map(&mut |ty| self.normalise(ty));
        self.resolve(&path, None)
    }

    /// A function of the models, such as `stand_in::overwrite`.
    pub fn model_function(&mut self, path: &str, args: Vec<Ty>) -> Lowered<Callee> {
        self.item_function(self.store.std_value(path), args, None)
    }

    pub(super) fn method(&mut self, trait_path: &str, self_ty: &Ty, name: &str) -> Lowered<Callee> {
        self.trait_method(
            &self.std_trait(trait_path, vec![self_ty.clone()]),
            &name.into(),
            &[],
            None,
        )
    }

    pub(super) fn resolve(&mut self, path: &ValuePath, at: CallTypes) -> Lowered<Callee> {
        match path {
            ValuePath::Item { def, args } => self.item_function(*def, args.clone(), at),
            ValuePath::Trait { trait_ref, name, args } => {
                self.trait_method(trait_ref, name, args, at)
            }
            ValuePath::Inherent { self_ty, name, args } => {
                let (def, parent_args) =
                    self.inherent(self_ty, name).ok_or_else(|| self.no_function(path))?;
                self.item_function(def, [&parent_args[..], args].concat(), at)
            }
            ValuePath::Constructor { ty, variant } => {
                let inputs = self
                    .variants(ty)?
                    .into_iter()
                    .nth(*variant)
                    .ok_or_else(|| self.no_model(ty))?;
                let instance = Instance::Constructor { ty: ty.clone(), variant: *variant };
                Ok(self.declare(instance, self.store.display(ty), inputs, ty.clone()))
            }
        }
    }

    pub(super) fn spell(&self, path: &ValuePath) -> String {
        match path {
            ValuePath::Item { def, .. } if self.is_model(*def) => self.store.path(*def).to_string(),
            _ => self.store.display(&Ty::new(TyKind::FnItem(path.clone()))),
        }
    }

    pub(super) fn no_function(&self, path: &ValuePath) -> Text {
        unknown_part(&Ty::new(TyKind::FnItem(path.clone())))
            .unwrap_or_else(|| reason!("`{}`, which has no model", self.spell(path)))
    }

    /// An inherent item of a primitive type or of one of std, with the arguments of its impl.
    pub(super) fn inherent(&mut self, self_ty: &Ty, name: &str) -> Option<(DefId, Vec<Ty>)> {
        self.store.inherent_items(self_ty, name).into_iter().find_map(|(def, args)| {
            let args: Vec<Ty> = args.iter().map(|arg| self.normalise(arg)).collect();
            let parent = self.store.item(self.store.parent(def)?);
            let mut known: Vec<_> = args.iter().cloned().map(Some).collect();
            (self.solve(&parent.generics, &mut known) != Answer::No).then_some((def, args))
        })
    }

    pub(super) fn builtin_name(&mut self, def: DefId) -> Option<Text> {
        self.std_path(def).strip_prefix("builtin::").map(Text::from)
    }

    pub(super) fn item_function(
        &mut self,
        def: DefId,
        mut args: Vec<Ty>,
        at: CallTypes,
    ) -> Lowered<Callee> {
        let item = self.store.item(def);
        let missing = |cx: &Self| cx.no_function(&ValuePath::Item { def, args: Vec::new() });
        let function = match &item.kind {
            ItemKind::Function(function) => function,
            ItemKind::Unknown(reason) if !self.is_model(def) => return Err(reason.clone()),
            _ => return Err(missing(self)),
        };
        let signature = &function.signature;
        if function.is_async {
            return Err(reason!("the async function `{}`", item.name));
        }
        if let Some((inputs, output)) = at
            && self.is_model(def)
            && args.len() != item.generics.params.len()
        {
            let mut known: Vec<_> =
                args.iter().take(item.generics.parent_count).cloned().map(Some).collect();
            known.resize(item.generics.params.len(), None);
            for (written, actual) in
                signature.inputs.iter().zip(inputs).chain([(&signature.output, output)])
            {
                written.matches(actual, &mut known);
            }
            args = or_unknown(&known);
        }
        if args.len() != item.generics.params.len() {
            return Err(missing(self));
        }
        let builtin = self.builtin_name(def);
        if builtin.is_none() && !function.is_foreign {
            return self.body_function(def, args);
        }
        if function.is_foreign {
            self.linked.insert(def);
        }
        let inputs = signature.inputs.iter().map(|ty| self.instantiate(ty, &args)).collect();
        let output = self.instantiate(&signature.output, &args);
        Ok(match builtin {
            Some(name) => {
                self.declare(Instance::Builtin { name: name.clone(), args }, name, inputs, output)
            }
            None => Callee {
                id: self
                    .program
                    .function_for_symbol(function.symbol.as_ref().unwrap_or(&item.name)),
                inputs,
                output,
            },
        })
    }

    pub(super) fn body_function(&mut self, def: DefId, args: Vec<Ty>) -> Lowered<Callee> {
        let instance = Instance::Body { def, args: args.clone() };
        if let Some(callee) = self.instances.get(&instance) {
            return Ok(callee.clone());
        }
        let name = self.store.function_name(def);
        let mut size = 0;
        args.iter().for_each(|arg| arg.walk(&mut |_| size += 1));
        if size > LARGEST_ARGUMENTS {
            return Err(reason!("`{name}`, whose type arguments grow without end"));
        }
        let body = self.store.body(def)?;
        let mut types = body
            .locals
            .iter()
            .take(body.arg_count + 1)
            .map(|local| self.instantiate(&local.ty, &args));
        let output = types.next().unwrap_or_else(Ty::unit);
        let inputs = types.collect();
        let symbol =
            self.store.item(def).as_function().and_then(|function| function.symbol.clone());
        let id = match symbol
            .filter(|symbol| args.is_empty() && self.defined_symbols.insert(symbol.clone()))
        {
            Some(symbol) => self.program.function_for_symbol(&symbol),
            None => self.program.declare_function(name),
        };
        self.program.functions[id].source = self.sources.function(self.store, def);
        let callee = self.enqueue(instance, Callee { id, inputs, output });
        if let Some(function) = self.store.item(def).as_function().filter(|it| it.symbol.is_some())
        {
            self.set_call_abi(&callee, function.signature.abi.as_deref());
        }
        Ok(callee)
    }

    pub(super) fn trait_method(
        &mut self,
        trait_ref: &TraitRef,
        name: &Text,
        args: &[Ty],
        at: CallTypes,
    ) -> Lowered<Callee> {
        let missing = |cx: &Self| {
            cx.no_function(&ValuePath::Trait {
                trait_ref: trait_ref.clone(),
                name: name.clone(),
                args: Vec::new(),
            })
        };
        let self_ty = trait_ref.self_ty();
        let label = format!("{}::{name}", self.store.short_name(trait_ref.def));
        let selection = self.select(trait_ref);
        // The models add such methods to std's traits, so only their own impls override them.
        if name.starts_with("__")
            && self.is_model(trait_ref.def)
            && !matches!(selection, Ok(Selection::Impl { .. }))
            && let Some(provided) = self.store.item(trait_ref.def).member(name)
        {
            return self.item_function(provided, [&trait_ref.args, args].concat(), at);
        }
        let Ok(selection) = selection else {
            let (_, code) = self.safe_method(trait_ref, name, args).ok_or_else(|| missing(self))?;
            let path = ValuePath::Trait {
                trait_ref: trait_ref.clone(),
                name: name.clone(),
                args: args.to_vec(),
            };
            return self.unmodelled_function(&path, code).ok_or_else(|| missing(self));
        };
        let provided = self.store.item(trait_ref.def).member(name);
        match selection {
            Selection::Impl { def, .. }
                if let TyKind::Array(_, length) = self_ty.kind()
                    && self.series_for(trait_ref).is_some()
                    && self.store.item(def).member(name).is_some() =>
            {
                self.model_function("stand_in::length", vec![length.clone()])
            }
            Selection::Impl { def, args: impl_args } => {
                let (def, parent_args) =
                    self.member(trait_ref, def, impl_args, name).ok_or_else(|| missing(self))?;
                self.item_function(def, [&parent_args, args].concat(), at)
            }
            Selection::StandIn => {
                let method = self
                    .stand_in_method(trait_ref, name, args)
                    .unwrap_or_else(|| Err(missing(self)))?;
                if !self.is_sealed(trait_ref) {
                    return Ok(method);
                }
                let sealed = Instance::Sealed {
                    trait_ref: trait_ref.clone(),
                    name: name.clone(),
                    args: args.to_vec(),
                };
                Ok(self.declare(sealed, label, method.inputs, method.output))
            }
            Selection::Dyn if args.is_empty() => {
                let (inputs, output) =
                    self.declared_signature(trait_ref, name, args).ok_or_else(|| missing(self))?;
                Ok(self.declare(
                    Instance::Virtual { trait_ref: trait_ref.clone(), name: name.clone() },
                    label,
                    inputs,
                    output,
                ))
            }
            Selection::Callable => {
                let receiver = match &**name {
                    "call_once" => self_ty.clone(),
                    _ => Ty::reference(&**name == "call_mut", self_ty.clone()),
                };
                let (inputs, output) = self.callable_signature(self_ty)?;
                let inputs = vec![receiver.clone(), Ty::new(TyKind::Tuple(inputs))];
                Ok(self.declare(
                    Instance::Call { callable: self_ty.clone(), receiver },
                    label,
                    inputs,
                    output,
                ))
            }
            Selection::BuiltIn if &**name == "clone" => Ok(self.declare(
                Instance::Clone(self_ty.clone()),
                label,
                vec![Ty::reference(false, self_ty.clone())],
                self_ty.clone(),
            )),
            Selection::BuiltIn | Selection::Dyn => {
                let def = provided.ok_or_else(|| missing(self))?;
                self.item_function(def, [&trait_ref.args, args].concat(), at)
            }
        }
    }

    fn declared_signature(
        &mut self,
        trait_ref: &TraitRef,
        name: &str,
        args: &[Ty],
    ) -> Option<(Vec<Ty>, Ty)> {
        let item = self.store.item(self.store.item(trait_ref.def).member(name)?);
        let args = [&trait_ref.args, args].concat();
        let signature = item.as_function()?.signature.map(&mut |ty| self.instantiate(ty, &args));
        Some((signature.inputs, signature.output))
    }

    /// What a closure, a function or a function pointer takes and gives.
    pub(super) fn callable_signature(&mut self, ty: &Ty) -> Lowered<(Vec<Ty>, Ty)> {
        match ty.kind() {
            TyKind::FnPtr(signature) => Ok((signature.inputs.clone(), signature.output.clone())),
            TyKind::FnItem(path) => {
                self.resolve(path, None).map(|callee| (callee.inputs, callee.output))
            }
            TyKind::Closure { def, args } => {
                let callee = self.body_function(*def, args.clone())?;
                Ok((callee.inputs.into_iter().skip(1).collect(), callee.output))
            }
            _ => Err(self.no_model(ty)),
        }
    }

    pub(super) fn declare(
        &mut self,
        instance: Instance,
        name: impl Into<Text>,
        inputs: Vec<Ty>,
        output: Ty,
    ) -> Callee {
        if let Some(callee) = self.instances.get(&instance) {
            return callee.clone();
        }
        let id = self.program.declare_function(name);
        self.enqueue(instance, Callee { id, inputs, output })
    }

    fn enqueue(&mut self, instance: Instance, callee: Callee) -> Callee {
        self.callers_code.extend(self.callers_code_in(&instance).map(|kind| (callee.id, kind)));
        self.isolated.extend(self.isolation_of(&instance).map(|it| (callee.id, it)));
        self.instances.insert(instance.clone(), callee.clone());
        self.pending.push_back((instance, callee.clone()));
        callee
    }

    /// `None` also if it may be unable to return.
    fn isolation_of(&self, instance: &Instance) -> Option<Isolation> {
        let is_callers = |ty: &Ty| {
            !ty.any(&mut |part| {
                use TyKind::{Bool, Char, Float, Int, StandIn, Tuple};
                !matches!(part.kind(), StandIn { .. } | Tuple(_) | Bool | Char | Int(_) | Float(_))
            })
        };
        match instance {
            Instance::Unread(code) if code.library.is_none() => {
                code.inputs.iter().chain([&code.output]).all(is_callers).then_some(Isolation::Whole)
            }
            Instance::Body { def, .. } if self.is_model(*def) => {
                let path = self.store.path(*def);
                (path.starts_with("std::stand_in::") && path.ends_with("::drop"))
                    .then_some(Isolation::ButForReferents)
            }
            _ => None,
        }
    }

    /// What kind of code of the caller's the instance stands for, if any.
    fn callers_code_in(&self, instance: &Instance) -> Option<CallersCode> {
        match instance {
            Instance::Unread(code) => {
                // A library may call the methods of the stand-ins that it is given.
                let is_stand_in = &mut |ty: &Ty| matches!(ty.kind(), TyKind::StandIn { .. });
                let mut types = code.inputs.iter().chain([&code.output]);
                (code.library.is_none() || types.any(|ty| ty.any(is_stand_in)))
                    .then_some(CallersCode::Any)
            }
            Instance::Sealed { .. } => Some(CallersCode::Any),
            // Each modelled method of a stand-in calls one of the first two.
            Instance::Body { def, .. } if self.is_model(*def) => match &*self.store.path(*def) {
                "std::stand_in::may_panic" => Some(CallersCode::Destructor),
                "std::stand_in::lies" => Some(CallersCode::Lawful),
                path => (path.starts_with("std::fmt::") && path.ends_with("::emit"))
                    .then_some(CallersCode::Any),
            },
            _ => None,
        }
    }
}
