//! Constants, statics and string literals, which all live in globals.
//!
//! A global's contents are computed by running the body that rustc would evaluate. Each local of
//! that body that outlives it, as the `1` of `&1` does, is a global of its own.

use rustc_hash::FxHashMap;
use shapecheck_interp as interp;
use shapecheck_ir::{
    Contents, FunctionBuilder, Global, GlobalId, Op, Operand, Program, Root, Terminator,
};

use super::arithmetic::{is_float, is_signed};
use super::instance::Instance;
use super::place::{Location, constant};
use super::traits::Selection;
use super::types::{pointee, unknown_part};
use super::{Callee, Emitter, Lowered, Lowerer, Place, reason};
use crate::model::{self, ConstValue, DefId, ItemKind, Local, Ty, TyKind, ValuePath};
use crate::sources::Sources;

/// What evaluating a constant adds to the depth of questions, which limits how far constants nest.
const EVALUATION_DEPTH: u32 = 8;
const EVALUATION_STEPS: u64 = 1_000_000;

/// What runs take each integer constant of a caller's impl to be. Every integer type has it.
pub const CALLERS_CONSTANT: u64 = 100;

#[derive(Default)]
pub(super) struct Globals {
    locals: FxHashMap<(DefId, Vec<Ty>, Local), GlobalId>,
    literals: FxHashMap<Vec<u8>, GlobalId>,
}

impl Lowerer<'_> {
    /// The constant whose body gives the value of the path, and its arguments.
    fn constant_item(&mut self, path: &ValuePath) -> Lowered<(DefId, Vec<Ty>)> {
        let found = match path {
            ValuePath::Item { def, args } => match self.std_path(*def).split_once("::") {
                // `std::usize::MAX` is `usize::MAX`.
                Some((module, name)) if let Some(ty) = Ty::primitive(module) => {
                    self.inherent(&ty, name)
                }
                _ => Some((*def, args.clone())),
            },
            ValuePath::Inherent { self_ty, name, .. } => self.inherent(self_ty, name),
            ValuePath::Trait { trait_ref, name, .. } => match self.select(trait_ref) {
                Ok(Selection::Impl { def, args }) => self.member(trait_ref, def, args, name),
                _ => None,
            },
            ValuePath::Constructor { .. } => None,
        };
        let has_body =
            |(def, _): &(DefId, _)| !self.is_model(*def) || self.store.body(*def).is_ok();
        found.filter(has_body).ok_or_else(|| self.no_function(path))
    }

    /// The type of a constant such as `f64::MAX` or `f64::consts::PI`.
    fn float_constant(&mut self, path: &ValuePath) -> Option<Ty> {
        let (owner, name) = match path {
            ValuePath::Inherent { self_ty, name, .. } => (self_ty.clone(), name.clone()),
            ValuePath::Item { def, .. } => {
                let path = self.std_path(*def);
                (Ty::primitive(path.split("::").next()?)?, path)
            }
            ValuePath::Trait { .. } | ValuePath::Constructor { .. } => return None,
        };
        let is_integer = ["_EXP", "DIGITS", "RADIX", "BITS"].iter().any(|end| name.ends_with(end));
        (is_float(&owner) && !is_integer).then_some(owner)
    }

    /// The value of a constant in a type. It is needed at once, so it is run as a program of its
    /// own.
    pub(super) fn evaluate(&mut self, path: &ValuePath) -> Option<u128> {
        let (sources, mut program) = (Sources::default(), Program::new(self.program.target));
        let mut cx = Lowerer::new(self.store, &sources, &mut program, true);
        (cx.depth, cx.stand_ins) = (self.depth + EVALUATION_DEPTH, self.stand_ins.clone());
        let mut out = FunctionBuilder::new(Some(16), cx.nowhere);
        let value = cx.nested(|cx| cx.emitter(&mut out).integer_constant(path))?.ok()?;
        out.terminate(Terminator::Return(Some(value)));
        cx.drain();
        let function = program.declare_function("a constant");
        program.functions[function].body = Some(out.finish());
        program.roots.push(Root::new("a constant", function));
        shapecheck_interp::prepare(&mut program);
        let run = interp::run(&program, function, &mut interp::Simplest, EVALUATION_STEPS);
        match run.end {
            interp::End::Returned(Some(value))
                if !run.approximate && !value.guessed && value.uninit == 0 =>
            {
                Some(value.bits)
            }
            _ => None,
        }
    }

    pub fn static_global(&mut self, def: DefId) -> Lowered<GlobalId> {
        let item = self.store.item(def);
        match &item.kind {
            ItemKind::Static(definition) if definition.is_foreign => {
                self.linked.insert(def);
                let ty = self.normalise(&definition.ty);
                self.add_punned(&ty);
                Ok(self.program.global_for_symbol(definition.symbol.as_ref().unwrap_or(&item.name)))
            }
            ItemKind::Static(_) => self.local_global(def, &[], 0),
            _ => Err(reason!("the static `{}`, which could not be read", self.store.path(def))),
        }
    }

    /// The global that holds a local of a constant or a static. Local 0 is the value itself.
    pub(super) fn local_global(
        &mut self,
        def: DefId,
        args: &[Ty],
        local: Local,
    ) -> Lowered<GlobalId> {
        let key = (def, args.to_vec(), local);
        if let Some(&global) = self.globals.locals.get(&key) {
            return Ok(global);
        }
        let ty = self.instantiate(&self.store.body(def)?.locals[local].ty, args);
        let layout = self.layout(&ty)?;
        let item = self.store.item(def);
        let definition =
            if let ItemKind::Static(definition) = &item.kind { Some(definition) } else { None };
        let read_only =
            definition.is_none_or(|definition| !definition.mutable && self.is_frozen(&ty));
        let symbol = definition
            .and_then(|definition| definition.symbol.clone())
            .filter(|symbol| local == 0 && self.defined_symbols.insert(symbol.clone()));
        let name = self.store.function_name(def);
        let initialiser = self.initialiser(def, args, local, &ty);
        // With no parameters it has only one run, so to compute it is to prove it.
        if args.is_empty() {
            let source = self.sources.function(self.store, def);
            self.program.functions[initialiser.id].source =
                source.filter(|&it| self.program.source_functions[it].checked);
        }
        let global = Global {
            name: name.into(),
            symbol: symbol.clone(),
            size: layout.size,
            align: layout.align,
            read_only,
            contents: Contents::Computed(initialiser.id),
        };
        let id = match symbol {
            Some(symbol) => {
                let id = self.program.global_for_symbol(&symbol);
                self.program.globals[id] = global;
                id
            }
            None => self.program.globals.push(global),
        };
        self.globals.locals.insert(key, id);
        Ok(id)
    }

    /// Whether the body of a constant may use the value of a symbol among its arguments.
    pub(super) fn reads_symbol(&mut self, def: DefId, args: &[Ty]) -> bool {
        let has_symbol = |ty: &Ty| !ty.subst(args).symbols().is_empty();
        args.iter().any(|arg| !arg.symbols().is_empty())
            && self.store.body(def).map_or(true, |body| {
                body.constants().any(|constant| match &constant.value {
                    ConstValue::Param(ty) => has_symbol(ty),
                    ConstValue::Path(path) => has_symbol(&Ty::new(TyKind::FnItem(path.clone()))),
                    _ => has_symbol(&constant.ty),
                }) || body.locals.iter().any(|local| has_symbol(&local.ty))
            })
    }

    /// Whether a constant is computed where it is used. It may be an assertion, or depend on a symbol or on
    /// the layout of a stand-in. Of those that refer to other memory, only one that uses a symbol is.
    fn varies_in_proofs(&mut self, def: DefId, args: &[Ty], ty: &Ty) -> bool {
        let is_open = |arg: &Ty| {
            arg.any(&mut |it| matches!(it.kind(), TyKind::StandIn { .. } | TyKind::Symbol { .. }))
        };
        let is_generic =
            if *ty == Ty::unit() { !args.is_empty() } else { args.iter().any(is_open) };
        is_generic && !self.is_model(def) && !self.has_borrow(ty) || self.reads_symbol(def, args)
    }

    fn initialiser(&mut self, def: DefId, args: &[Ty], local: Local, ty: &Ty) -> Callee {
        let instance = Instance::Initialiser { def, args: args.to_vec(), local };
        self.declare(
            instance,
            self.store.function_name(def),
            vec![Ty::pointer(true, ty.clone())],
            Ty::unit(),
        )
    }

    fn literal(&mut self, bytes: &[u8]) -> GlobalId {
        *self.globals.literals.entry(bytes.to_vec()).or_insert_with(|| {
            self.program.globals.push(Global {
                name: "a string literal".into(),
                symbol: None,
                size: bytes.len() as u64,
                align: 1,
                read_only: true,
                contents: Contents::Data {
                    bytes: bytes.to_vec(),
                    pointers: Vec::new(),
                    uninit: Vec::new(),
                },
            })
        })
    }
}

impl Emitter<'_, '_> {
    /// In 16 bytes, as types hold their constants.
    fn integer_constant(&mut self, path: &ValuePath) -> Lowered<Operand> {
        let place = self.named_constant(path.clone())?;
        let (size, value) = (self.scalar_size(&place.ty)?, self.scalar(&place)?);
        Ok(self.resize(value, size, is_signed(&place.ty), 16))
    }

    pub fn named_constant(&mut self, path: ValuePath) -> Lowered<Place> {
        self.constant(
            &model::Constant { ty: Ty::unit(), value: ConstValue::Path(path) },
            &[],
            false,
        )
    }

    /// An integer that the caller's impl of a trait defines. A proof takes any value each time.
    fn callers_constant(&mut self, ty: &Ty) -> Lowered<Place> {
        let value = self.temporary(ty)?;
        self.set(&value, constant(CALLERS_CONSTANT))?;
        let (end, proofs) = self.out.runs_and_proofs();
        self.out.switch_to(proofs);
        self.make_any(&value)?;
        self.out.jump(end);
        self.out.switch_to(end);
        Ok(value)
    }

    /// A constant of a body whose type arguments are `args`.
    pub(super) fn constant(
        &mut self,
        written: &model::Constant,
        args: &[Ty],
        in_initialiser: bool,
    ) -> Lowered<Place> {
        let ty = self.cx.instantiate(&written.ty, args);
        match &written.value {
            ConstValue::Unknown(reason) => Err(reason.clone()),
            ConstValue::ZeroSized if self.cx.layout(&ty)?.size == 0 => {
                Ok(Place::new(ty, Location::Nowhere))
            }
            ConstValue::ZeroSized => Err(self.cx.no_model(&ty)),
            ConstValue::Scalar(value) => {
                self.scalar_size(&ty)?;
                Ok(Place::value(ty, Operand::Const(*value)))
            }
            ConstValue::Param(param) => match self.cx.instantiate(param, args).kind() {
                TyKind::Const(value) => Ok(Place::value(ty, Operand::Const(*value))),
                symbol => {
                    let place = self.symbol(&Ty::new(symbol.clone()))?;
                    Ok(Place::value(ty, self.scalar(&place)?))
                }
            },
            ConstValue::Bytes(bytes) => {
                let is_wide = pointee(&ty).is_some_and(|target| self.cx.is_unsized(target));
                Ok(Place::pointer(
                    ty,
                    Operand::Global(self.cx.literal(bytes)),
                    is_wide.then_some(constant(bytes.len() as u64)),
                ))
            }
            ConstValue::Static(def) => {
                Ok(Place::value(ty, Operand::Global(self.cx.static_global(*def)?)))
            }
            ConstValue::Path(path) => {
                let path = path.map(&mut |ty| self.cx.instantiate(ty, args));
                if let Some(float) = self.cx.float_constant(&path) {
                    let value = self.temporary(&float)?;
                    return self.make_unknown(&value).map(|()| value);
                }
                // The constants of such a type, like `Duration::ZERO`, are values of it.
                if let ValuePath::Inherent { self_ty, .. } = &path
                    && self.cx.is_inert(self_ty)
                    && (ty == *self_ty || unknown_part(&ty).is_some())
                {
                    let value = self.temporary(self_ty)?;
                    return self.make_named(&value, in_initialiser).map(|()| value);
                }
                if let (ValuePath::Trait { trait_ref, name, .. }, TyKind::Int(_)) =
                    (&path, ty.kind())
                    && self.cx.stand_in_has(trait_ref)
                {
                    self.cx.callers_constants.insert((trait_ref.clone(), name.clone()), ty.clone());
                    return self.callers_constant(&ty);
                }
                let (def, args) = self.cx.constant_item(&path)?;
                let ty = self.cx.instantiate(&self.cx.store.body(def)?.locals[0].ty, &args);
                // Each use of a constant is a value of its own, which its user may change.
                let value = self.temporary_slot(&ty)?;
                if self.cx.varies_in_proofs(def, &args, &ty) {
                    // If it panics, the instance does not compile.
                    let (initialiser, pointer) =
                        (self.cx.initialiser(def, &args, 0, &ty), self.borrow(&value, true)?);
                    let rejected = self.out.block();
                    self.call(&initialiser, &[pointer], &Place::unit(), Some(rejected))?;
                    let next = self.out.current();
                    self.out.switch_to(rejected);
                    self.out.emit(Op::Assume(constant(0)));
                    self.out.terminate(Terminator::Halt);
                    self.out.switch_to(next);
                } else if in_initialiser {
                    // Globals that point to each other are computed in no particular order.
                    let (initialiser, pointer) =
                        (self.cx.initialiser(def, &args, 0, &ty), self.borrow(&value, true)?);
                    self.call(&initialiser, &[pointer], &Place::unit(), None)?;
                } else if self.cx.needs_drop(&ty) && !self.cx.is_model(def) {
                    // A proof with tickets takes it for a constructor.
                    let name = self.cx.store.function_name(def);
                    let copy =
                        self.cx.declare(Instance::Constant { def, args }, name, Vec::new(), ty);
                    self.call(&copy, &[], &value, None)?;
                } else {
                    self.copy_constant(&value, def, &args)?;
                }
                Ok(value)
            }
        }
    }

    pub(super) fn copy_constant(&mut self, dest: &Place, def: DefId, args: &[Ty]) -> Lowered<()> {
        let global = self.cx.local_global(def, args, 0)?;
        let stored = self.at(Operand::Global(global), &dest.ty);
        self.assign(dest, &stored)
    }
}
