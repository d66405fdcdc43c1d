//! Unsized values: coercions, sizes that are computed, and vtables.
//!
//! A vtable holds the drop glue, the size, the alignment, and then only the methods that some code
//! calls through a `dyn`. A method has the same slot in every vtable, so upcasting changes nothing.

use rustc_hash::FxHashMap;
use shapecheck_ir::{
    Address, BinaryOp, Comparison, Contents, FunctionBuilder, FunctionId, Global, GlobalId, Op,
    Operand, Terminator, Text,
};

use super::layout::Tag;
use super::observe::OBSERVE;
use super::place::{Location, constant};
use super::types::{Metadata, array_length, pointee};
use super::{Emitter, Lowered, Lowerer, Place};
use crate::model::{TraitRef, Ty, TyKind};

const DROP_SLOT: u64 = 0;
const SIZE_SLOT: u64 = 1;
const ALIGN_SLOT: u64 = 2;
const FIRST_METHOD_SLOT: u64 = 3;

#[derive(Default)]
pub(super) struct Vtables {
    /// The methods that are called virtually, with `Self` erased, in the order of their slots.
    methods: Vec<(TraitRef, Text)>,
    tables: Vec<Vtable>,
    /// By the concrete type and the `dyn` type.
    globals: FxHashMap<(Ty, Ty), GlobalId>,
}

#[derive(Clone)]
struct Vtable {
    concrete: Ty,
    object: Ty,
    global: GlobalId,
    /// How many of the methods have been considered for it.
    filled: usize,
}

fn with_self(trait_ref: &TraitRef, ty: Ty) -> TraitRef {
    let mut trait_ref = trait_ref.clone();
    trait_ref.args[0] = ty;
    trait_ref
}

impl Lowerer<'_> {
    fn vtable(&mut self, concrete: &Ty, object: &Ty) -> Lowered<GlobalId> {
        let key = (concrete.clone(), object.clone());
        if let Some(&global) = self.vtables.globals.get(&key) {
            return Ok(global);
        }
        let (layout, word) = (self.layout(concrete)?, usize::from(self.word));
        let bytes = [0, layout.size, layout.align]
            .iter()
            .flat_map(|value| value.to_le_bytes().into_iter().take(word))
            .collect();
        let pointers = vec![(DROP_SLOT, Operand::Function(self.drop_function(concrete).id), 0)];
        let global = self.program.globals.push(Global {
            name: format!("the vtable of `{}`", self.store.display(concrete)).into(),
            symbol: None,
            size: FIRST_METHOD_SLOT * word as u64,
            align: word as u64,
            read_only: true,
            contents: Contents::Data { bytes, pointers, uninit: Vec::new() },
        });
        self.vtables.tables.push(Vtable {
            concrete: concrete.clone(),
            object: object.clone(),
            global,
            filled: 0,
        });
        self.vtables.globals.insert(key, global);
        Ok(global)
    }

    /// Gives each vtable the methods that have come into use since it was last filled.
    pub(super) fn fill_vtables(&mut self) {
        let word = u64::from(self.word);
        for index in 0..self.vtables.tables.len() {
            let Vtable { concrete, object, global, filled } = self.vtables.tables[index].clone();
            let methods = self.vtables.methods[filled..].to_vec();
            self.vtables.tables[index].filled += methods.len();
            for (slot, (trait_ref, name)) in (FIRST_METHOD_SLOT + filled as u64..).zip(methods) {
                let method = if &*self.std_path(trait_ref.def) == OBSERVE {
                    self.model_function("observe::concrete", vec![concrete.clone()])
                } else if self.object_has(&object, &trait_ref) {
                    self.trait_method(&with_self(&trait_ref, concrete.clone()), &name, &[], None)
                } else {
                    continue;
                };
                let function = match method {
                    Ok(callee) => callee.id,
                    Err(reason) => self.unsupported_function(reason),
                };
                let global = &mut self.program.globals[global];
                global.size = (slot + 1) * word;
                if let Contents::Data { pointers, .. } = &mut global.contents {
                    pointers.push((slot * word, Operand::Function(function), 0));
                }
            }
        }
    }

    fn object_has(&mut self, object: &Ty, trait_ref: &TraitRef) -> bool {
        let mut wanted = with_self(trait_ref, object.clone());
        if &*self.std_path(wanted.def) == "boxed::CallInPlace" {
            wanted.def = self.store.std_type("ops::FnOnce");
        }
        self.dyn_bounds(object)
            .iter()
            .any(|bound| bound.trait_ref.map(&mut |arg| self.normalise(arg)) == wanted)
    }

    fn unsupported_function(&mut self, reason: Text) -> FunctionId {
        let id = self.program.declare_function(reason.clone());
        let mut out = FunctionBuilder::new(None, self.nowhere);
        out.terminate(Terminator::Unsupported(reason));
        self.program.functions[id].body = Some(out.finish());
        id
    }

    /// The metadata of a pointer to `from` once it points to `to`.
    fn unsized_metadata(&mut self, from: &Ty, to: &Ty, old: Option<Operand>) -> Lowered<Operand> {
        match (from.kind(), to.kind(), old) {
            (_, _, Some(metadata)) => Ok(metadata),
            (TyKind::Array(_, length), TyKind::Slice(_), _) => Ok(constant(array_length(length)?)),
            (_, TyKind::Dyn { .. }, _) => Ok(Operand::Global(self.vtable(from, to)?)),
            _ => match (self.variants(from)?.concat().pop(), self.variants(to)?.concat().pop()) {
                (Some(from), Some(to)) => self.unsized_metadata(&from, &to, None),
                _ => Err(self.no_model(to)),
            },
        }
    }
}

impl Emitter<'_, '_> {
    /// Coerces a pointer, or a smart pointer field by field.
    pub(super) fn unsize(&mut self, dest: &Place, from: &Place) -> Lowered<()> {
        if let (Some(old), Some(new)) = (pointee(&from.ty), pointee(&dest.ty)) {
            let (address, metadata) = self.pointer_parts(from)?;
            let metadata = self.cx.unsized_metadata(old, new, metadata)?;
            return self.assign(dest, &Place::pointer(dest.ty.clone(), address, Some(metadata)));
        }
        let layout = self.cx.layout(&dest.ty)?;
        if layout.size == self.cx.layout(&from.ty)?.size {
            return self.assign(dest, from);
        }
        let variant = if let Tag::Niche { full, .. } = layout.tag { full } else { 0 };
        for index in 0..layout.fields[variant].len() {
            let (to, from) = (self.field(dest, variant, index)?, self.field(from, variant, index)?);
            if to.ty == from.ty { self.assign(&to, &from)? } else { self.unsize(&to, &from)? }
        }
        Ok(())
    }

    fn vtable_entry(&mut self, vtable: Option<Operand>, slot: u64) -> Lowered<Operand> {
        let vtable = vtable.ok_or("a `dyn` value that is passed by value")?;
        let word = self.cx.word;
        Ok(self.out.load(Address::new(vtable, (slot * u64::from(word)) as i64), word))
    }

    pub(super) fn call_virtual(
        &mut self,
        trait_ref: &TraitRef,
        name: &Text,
        params: &[Place],
        result: &Place,
    ) -> Lowered<()> {
        let method = (with_self(trait_ref, Ty::new(TyKind::Erased)), name.clone());
        let methods = &mut self.cx.vtables.methods;
        let position = methods.iter().position(|known| *known == method).unwrap_or_else(|| {
            methods.push(method);
            methods.len() - 1
        });
        let mut args = params.to_vec();
        let receiver = args.first_mut().ok_or("a method of a `dyn` type that takes no `self`")?;
        let (address, vtable) = self.pointer_parts(receiver)?;
        *receiver = Place::value(Ty::pointer(true, Ty::unit()), address);
        let function = self.vtable_entry(vtable, FIRST_METHOD_SLOT + position as u64)?;
        self.call_pointer(function, &args, result, None)
    }

    pub(super) fn drop_virtual(&mut self, place: &Place) -> Lowered<()> {
        let glue = self.vtable_entry(place.metadata, DROP_SLOT)?;
        let pointer =
            Place::new(Ty::pointer(true, Ty::unit()), Location::Value(self.address(place)?));
        self.call_pointer(glue, &[pointer], &Place::unit(), None)
    }

    /// The size and the alignment of a value.
    pub(super) fn dynamic_layout(
        &mut self,
        ty: &Ty,
        metadata: Option<Operand>,
    ) -> Lowered<(Operand, Operand)> {
        let layout = self.cx.layout(ty)?;
        let kind = self.cx.metadata(ty)?;
        match (ty.kind(), metadata) {
            _ if kind == Metadata::None => Ok((constant(layout.size), constant(layout.align))),
            (TyKind::Str, Some(length)) => Ok((length, constant(1))),
            (TyKind::Slice(element), Some(length)) => {
                let stride = self.cx.layout(element)?.size;
                Ok((self.word_op(BinaryOp::Mul, length, constant(stride)), constant(layout.align)))
            }
            (TyKind::Dyn { .. }, _) => Ok((
                self.vtable_entry(metadata, SIZE_SLOT)?,
                self.vtable_entry(metadata, ALIGN_SLOT)?,
            )),
            _ => {
                let (offset, tail) = layout.fields[0].last().ok_or_else(|| self.cx.no_model(ty))?;
                let (tail_size, tail_align) = self.dynamic_layout(tail, metadata)?;
                let (start, align) = match kind {
                    Metadata::Vtable => (
                        self.round_up(constant(*offset), tail_align),
                        self.larger(constant(layout.align), tail_align),
                    ),
                    Metadata::Length | Metadata::None => {
                        (constant(*offset), constant(layout.align))
                    }
                };
                let end = self.word_op(BinaryOp::Add, start, tail_size);
                Ok((self.round_up(end, align), align))
            }
        }
    }

    /// `align` is a power of two.
    pub(super) fn round_up(&mut self, value: Operand, align: Operand) -> Operand {
        if value == constant(0) || align == constant(1) {
            return value;
        }
        let slack = self.word_op(BinaryOp::Sub, align, constant(1));
        let raised = self.word_op(BinaryOp::Add, value, slack);
        let mask = self.word_op(BinaryOp::Sub, constant(0), align);
        self.word_op(BinaryOp::And, raised, mask)
    }

    fn larger(&mut self, left: Operand, right: Operand) -> Operand {
        let dest = self.out.register(self.cx.word);
        self.out.emit(Op::Assign { dest, value: left });
        let is_less = self.out.compare(Comparison::Lt { signed: false }, self.cx.word, left, right);
        let (raise, done) = (self.out.block(), self.out.block());
        self.out.branch(is_less, 1, raise, done);
        self.out.switch_to(raise);
        self.out.emit(Op::Assign { dest, value: right });
        self.out.jump(done);
        self.out.switch_to(done);
        dest.into()
    }
}
