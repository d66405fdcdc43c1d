//! Const parameters whose value a proof leaves open.
//!
//! An array of such a length has *room* for more than any address space holds, so layouts stay constant. What lies
//! past its last element is withheld. Guarantees that this is so wherever a value of the array is made, and a
//! copy keeps it so.

use shapecheck_ir::{
    Address, Allocator, BinaryOp, Comparison, Contents, Global, GlobalId, Op, Operand, ROOM,
};

use super::place::constant;
use super::types::array_length;
use super::{Emitter, Lowered, Lowerer, Place, reason};
use crate::model::{Ty, TyKind};

impl Lowerer<'_> {
    /// A const parameter of type `ty`.
    pub(super) fn new_symbol(&mut self, name: &str, ty: &Ty) -> Ty {
        let size = self.layout(ty).map_or(16, |it| it.size);
        let global = self.program.globals.push(Global {
            name: name.into(),
            symbol: None,
            size,
            align: size,
            read_only: false,
            contents: Contents::Data {
                bytes: Vec::new(),
                pointers: Vec::new(),
                uninit: Vec::new(),
            },
        });
        self.symbols.push((ty.clone(), global));
        Ty::new(TyKind::Symbol { index: self.symbols.len() as u32 - 1, name: name.into() })
    }

    /// The globals that hold the values of symbols.
    pub fn symbol_globals(&self) -> impl Iterator<Item = GlobalId> {
        self.symbols.iter().map(|it| it.1)
    }

    pub fn symbol_type(&self, symbol: &Ty) -> Lowered<Ty> {
        self.symbol(symbol).map(|it| it.0)
    }

    fn symbol(&self, symbol: &Ty) -> Lowered<(Ty, GlobalId)> {
        let known = match symbol.kind() {
            TyKind::Symbol { index, .. } => self.symbols.get(*index as usize),
            _ => None,
        };
        known.cloned().ok_or_else(|| "a const parameter whose value is not known".into())
    }

    /// How many elements of this size an array of this length has room for.
    pub(super) fn room_for(&self, length: &Ty, stride: u64) -> Lowered<u64> {
        match length.kind() {
            TyKind::Symbol { name, .. } if self.word < 8 => {
                Err(reason!("an array of `{name}` elements on a target this small"))
            }
            TyKind::Symbol { .. } => Ok(ROOM.div_ceil(stride.max(1))),
            _ => array_length(length),
        }
    }

    pub(super) fn has_room(&mut self, ty: &Ty) -> bool {
        !ty.symbols().is_empty() && self.layout(ty).is_ok_and(|it| it.size >= ROOM)
    }
}

impl Emitter<'_, '_> {
    /// Where the value of a symbol is kept.
    pub fn symbol(&mut self, symbol: &Ty) -> Lowered<Place> {
        let (ty, global) = self.cx.symbol(symbol)?;
        Ok(self.at(Operand::Global(global), &ty))
    }

    /// Memory that never ends, for what a constant refers to.
    pub(super) fn lasting(&mut self, ty: &Ty) -> Lowered<Place> {
        let layout = self.sized_layout(ty)?;
        let (size, align) = (constant(layout.size.max(1)), constant(layout.align));
        let allocator = Allocator::RustGlobal;
        let block = self.out.define(self.cx.word, |dest| Op::Alloc {
            dest,
            allocator,
            size,
            align,
            zeroed: false,
        });
        self.out.emit(Op::Disown(block));
        Ok(self.at(block, ty))
    }

    pub(super) fn array_length(&mut self, length: &Ty) -> Lowered<Operand> {
        match length.kind() {
            TyKind::Symbol { .. } => self.symbol(length).and_then(|it| self.scalar(&it)),
            _ => array_length(length).map(constant),
        }
    }

    /// The real size of an array that has room. A pointer to one may lead into a buffer that has none.
    pub(super) fn used_room(&mut self, ty: &Ty) -> Lowered<Option<Operand>> {
        match ty.kind() {
            TyKind::Array(element, length) if self.cx.has_room(ty) => {
                let (stride, length) = (self.cx.layout(element)?.size, self.array_length(length)?);
                Ok(Some(self.word_op(BinaryOp::Mul, length, constant(stride))))
            }
            _ => Ok(None),
        }
    }

    /// Copies what a pointer leads to into a variable.
    pub(super) fn assign_read(&mut self, dest: &Place, from: &Place) -> Lowered<()> {
        let Some(length) = self.used_room(&from.ty)? else { return self.assign(dest, from) };
        self.withhold_room(dest)?;
        let (to, from) = (self.memory(dest)?, self.memory(from)?);
        self.out.emit(Op::Copy { to, from, length });
        Ok(())
    }

    /// Withholds the spare room of each array in the place, in whichever variant it may lie.
    pub(super) fn withhold_room(&mut self, place: &Place) -> Lowered<()> {
        if !self.cx.has_room(&place.ty) {
            return Ok(());
        }
        let layout = self.cx.layout(&place.ty)?;
        let TyKind::Array(element, length) = place.ty.kind() else {
            return layout.fields.iter().flatten().try_for_each(|(offset, ty)| {
                let part = self.part(place, *offset, ty)?;
                self.withhold_room(&part)
            });
        };
        let (stride, length) = (self.cx.layout(element)?.size, self.array_length(length)?);
        let below = Comparison::Lt { signed: false };
        let fits = self.out.compare(below, self.cx.word, length, constant(layout.size / stride));
        self.out.emit(Op::Assume(fits));
        let (start, used) =
            (self.address(place)?, self.word_op(BinaryOp::Mul, length, constant(stride)));
        let at = Address::new(self.word_op(BinaryOp::Add, start, used), 0);
        let length = self.word_op(BinaryOp::Sub, constant(layout.size), used);
        self.out.emit(Op::Withhold { at, length });
        self.pin_witnesses(place)
    }
}
