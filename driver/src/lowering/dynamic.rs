//! Unsized values: coercions, sizes that are computed, and vtables.
//!
//! A vtable holds the drop glue, the size, the alignment, a number for its trait, and then only the methods
//! and the vtables of supertraits that some code asks a `dyn` for. Each has the same slot in every vtable.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use shapecheck_ir::{
    Address, BinaryOp, Comparison, Contents, FunctionBuilder, FunctionId, Global, GlobalId, Op,
    Operand, Terminator, Text,
};

use super::layout::Tag;
use super::observe::OBSERVE;
use super::place::{Location, constant};
use super::types::{Metadata, pointee};
use super::{Emitter, Lowered, Lowerer, Place};
use crate::model::{TraitRef, Ty, TyKind};

const DROP_SLOT: u64 = 0;
const SIZE_SLOT: u64 = 1;
const ALIGN_SLOT: u64 = 2;
const TRAIT_SLOT: u64 = 3;
const FIRST_ENTRY_SLOT: u64 = 4;

#[derive(Default)]
pub(super) struct Vtables {
    /// In the order of their slots.
    entries: Vec<Entry>,
    tables: Vec<Vtable>,
    /// By the concrete type and the `dyn` type.
    globals: FxHashMap<(Ty, Ty), GlobalId>,
}

#[derive(Clone, PartialEq)]
enum Entry {
    /// With `Self` erased.
    Method(TraitRef, Text),
    /// The vtable for this `dyn` type.
    Upcast(Ty),
}

#[derive(Clone)]
struct Vtable {
    concrete: Ty,
    object: Ty,
    global: GlobalId,
    /// How many of the entries have been considered for it.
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
        let bytes = [0, layout.size, layout.align, self.trait_number(object)]
            .iter()
            .flat_map(|value| value.to_le_bytes().into_iter().take(word))
            .collect();
        let pointers = vec![(DROP_SLOT, Operand::Function(self.drop_function(concrete).id), 0)];
        let global = self.program.globals.push(Global {
            name: format!("the vtable of `{}`", self.store.display(concrete)).into(),
            symbol: None,
            size: FIRST_ENTRY_SLOT * word as u64,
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
        // An entry may add a vtable.
        for index in 0.. {
            let Some(Vtable { concrete, object, global, filled }) =
                self.vtables.tables.get(index).cloned()
            else {
                break;
            };
            let entries = self.vtables.entries[filled..].to_vec();
            self.vtables.tables[index].filled += entries.len();
            for (slot, entry) in (FIRST_ENTRY_SLOT + filled as u64..).zip(entries) {
                let Some(target) = self.entry(&concrete, &object, entry) else { continue };
                let global = &mut self.program.globals[global];
                global.size = (slot + 1) * word;
                if let Contents::Data { pointers, .. } = &mut global.contents {
                    pointers.push((slot * word, target, 0));
                }
            }
        }
    }

    /// `None` if the vtable's trait has no such entry.
    fn entry(&mut self, concrete: &Ty, object: &Ty, entry: Entry) -> Option<Operand> {
        let method = match entry {
            Entry::Upcast(target) => {
                let bounds = self.dyn_bounds(&target);
                let is_super = bounds.iter().all(|bound| {
                    let trait_ref = bound.trait_ref.map(&mut |arg| self.normalise(arg));
                    self.object_has(object, &trait_ref)
                });
                return is_super.then(|| self.vtable(concrete, &target).ok())?.map(Operand::Global);
            }
            Entry::Method(trait_ref, _) if &*self.std_path(trait_ref.def) == OBSERVE => {
                self.model_function("observe::concrete", vec![concrete.clone()])
            }
            Entry::Method(trait_ref, name) => {
                self.object_has(object, &trait_ref).then_some(())?;
                self.trait_method(&with_self(&trait_ref, concrete.clone()), &name, &[], None)
            }
        };
        Some(Operand::Function(match method {
            Ok(callee) => callee.id,
            Err(reason) => self.unsupported_function(reason),
        }))
    }

    /// It depends on nothing but the type, so that a cached proof stays valid.
    fn trait_number(&self, object: &Ty) -> u64 {
        let bounds = if let TyKind::Dyn { bounds, .. } = object.kind() { &bounds[..] } else { &[] };
        let bindings = bounds.iter().flat_map(|bound| &bound.bindings).map(|(_, ty)| ty);
        let names = Vec::from_iter(bindings.chain([object]).map(|ty| self.store.display(ty)));
        (FxBuildHasher.hash_one(names) as u32 >> 1).into()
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
}

impl Emitter<'_, '_> {
    /// The metadata of a pointer to `from` once it points to `to`.
    fn unsized_metadata(&mut self, from: &Ty, to: &Ty, old: Option<Operand>) -> Lowered<Operand> {
        match (from.kind(), to.kind(), old) {
            (_, _, Some(metadata)) if from == to => Ok(metadata),
            (TyKind::Array(_, length), TyKind::Slice(_), _) => self.array_length(length),
            (TyKind::Dyn { .. }, TyKind::Dyn { .. }, _) => {
                self.entry(old, Entry::Upcast(to.clone()))
            }
            (_, TyKind::Dyn { .. }, _) => Ok(Operand::Global(self.cx.vtable(from, to)?)),
            _ => {
                match (self.cx.variants(from)?.concat().pop(), self.cx.variants(to)?.concat().pop())
                {
                    (Some(from), Some(to)) => self.unsized_metadata(&from, &to, old),
                    _ => Err(self.cx.no_model(to)),
                }
            }
        }
    }

    fn entry(&mut self, vtable: Option<Operand>, entry: Entry) -> Lowered<Operand> {
        let entries = &mut self.cx.vtables.entries;
        let position = entries.iter().position(|known| *known == entry).unwrap_or_else(|| {
            entries.push(entry);
            entries.len() - 1
        });
        self.vtable_entry(vtable, FIRST_ENTRY_SLOT + position as u64)
    }

    /// If the place ends in a `dyn`, faults unless its metadata is a vtable for that trait.
    pub(super) fn require_vtable(&mut self, place: &Place) -> Lowered<()> {
        let tail = self.cx.tail(&place.ty);
        let (TyKind::Dyn { .. }, Some(vtable)) = (tail.kind(), place.metadata) else {
            return Ok(());
        };
        let message = format!(
            "a pointer to a `{}` has no vtable for that trait",
            self.cx.store.display(&tail)
        );
        let is_set = self.out.compare(Comparison::Ne, self.cx.word, vtable, constant(0));
        self.require(is_set, &message);
        let (found, wanted) =
            (self.vtable_entry(Some(vtable), TRAIT_SLOT)?, self.cx.trait_number(&tail));
        let is_right = self.out.compare(Comparison::Eq, self.cx.word, found, constant(wanted));
        self.require(is_right, &message);
        Ok(())
    }

    /// Coerces a pointer, or a smart pointer field by field.
    pub(super) fn unsize(&mut self, dest: &Place, from: &Place) -> Lowered<()> {
        if let (Some(old), Some(new)) = (pointee(&from.ty), pointee(&dest.ty)) {
            let (address, metadata) = self.pointer_parts(from)?;
            let metadata = self.unsized_metadata(old, new, metadata)?;
            return self.assign(dest, &Place::pointer(dest.ty.clone(), address, Some(metadata)));
        }
        let layout = self.cx.layout(&dest.ty)?;
        if dest.ty == from.ty || layout.size == 0 {
            return self.assign(dest, from);
        }
        let variant = if let Tag::Niche { untagged, .. } = layout.tag { untagged } else { 0 };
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
        let method = Entry::Method(with_self(trait_ref, Ty::new(TyKind::Erased)), name.clone());
        let mut args = params.to_vec();
        let receiver = args.first_mut().ok_or("a method of a `dyn` type that takes no `self`")?;
        let (address, vtable) = self.pointer_parts(receiver)?;
        *receiver = Place::value(Ty::pointer(true, Ty::unit()), address);
        let function = self.entry(vtable, method)?;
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
