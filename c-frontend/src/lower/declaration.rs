//! Lowers declarations in blocks, and their initialisers.

use rucc_sema::{DeclId, DeclKind, ExprKind, InitEntry, StorageDuration};
use rucc_types::{ArrayLen, RecordKind, TypeId, TypeKind};
use rustc_hash::FxHashMap;
use shapecheck_ir::{Address, Allocator, BinaryOp, Op, Operand};

use super::place::{Bits, Place};
use super::scope::Finaliser;
use super::{Lowerer, Value};
use crate::types::Class;

/// Under SV-COMP's rules, an array up to this long gets its inputs without a loop.
const UNROLLED_ELEMENTS: u64 = 8;

impl Lowerer<'_, '_> {
    pub fn parameter(&mut self, decl: DeclId, passed_as: TypeId, value: Operand) {
        let ty = self.tast[decl].ty;
        self.evaluate_lengths(self.tast.adjusted_from(decl).unwrap_or(ty));
        self.evaluate_lengths(ty);
        let to = Address::new(self.allocate(decl), 0);
        let value = match self.unit.class(passed_as) {
            Class::Scalar(_) => Value::Scalar(self.convert(value, passed_as, ty)),
            Class::Memory | Class::Void => Value::Memory(Address::new(value, 0)),
        };
        self.store(to, ty, value);
    }

    pub fn declaration(&mut self, id: DeclId) {
        let decl = &self.tast[id];
        self.move_to(self.tast.decl_span(id));
        self.full_expression(|this| this.evaluate_lengths(decl.ty));
        if decl.kind != DeclKind::Object || decl.duration != StorageDuration::Automatic {
            return;
        }
        let object = self.allocate(id);
        let address = Address::new(object, 0);
        if decl.init.is_some() {
            self.full_expression(|this| this.initialise(id, &address));
        } else {
            // Reaching a declaration again, by a `goto`, forgets the value.
            if !self.labels.is_empty() {
                let length = self.size_of(decl.ty);
                self.builder.emit(Op::Fill { to: address.clone(), byte: Operand::Uninit, length });
            }
            if self.linker.options.sv_comp {
                self.fill_integers(address, decl.ty);
            }
        }
        if let Some(function) = decl.cleanup {
            self.scopes.add_finaliser(Finaliser::Call(function, object));
        }
    }

    pub fn compound_literal(&mut self, decl: DeclId) -> Operand {
        if self.tast[decl].duration != StorageDuration::Automatic {
            return self.linker.address_of(self.item(decl));
        }
        let object = self.allocate(decl);
        self.initialise(decl, &Address::new(object, 0));
        object
    }

    /// Makes room for an automatic object, until the end of the current block.
    fn allocate(&mut self, id: DeclId) -> Operand {
        let decl = &self.tast[id];
        let align = self.unit.variable_align(decl);
        let object = if self.unit.size(decl.ty).is_some() {
            let is_model = self.linker.is_model(self.unit_id);
            let name = decl.name.map_or("a compound literal", |_| self.unit.name(id));
            let ty = self.linker.ir_type(self.unit_id, decl.ty);
            let slot = self.builder.slot(ty, align, (!is_model).then(|| name.into()));
            self.scopes.add_slot(slot);
            Operand::Slot(slot)
        } else {
            let size = self.size_of(decl.ty);
            let block =
                self.allocate_block(Allocator::Stack, size, Operand::Const(align.into()), false);
            self.scopes.add_finaliser(Finaliser::Release(block));
            block
        };
        self.locals.insert(id, object);
        object
    }

    pub fn allocate_block(
        &mut self,
        allocator: Allocator,
        size: Operand,
        align: Operand,
        zeroed: bool,
    ) -> Operand {
        self.builder.define(self.word, |dest| Op::Alloc { dest, allocator, size, align, zeroed })
    }

    fn initialise(&mut self, id: DeclId, object: &Address) {
        let decl = &self.tast[id];
        let entries = decl.init.map_or(&[][..], |list| &self.tast[list]);
        let initialisers = self.unit.initialisers(id);
        let order_matters = initialisers.len() > 1
            && !self.linker.is_model(self.unit_id)
            && !self.linker.all_commute(self.unit_id, &initialisers);
        if order_matters {
            let text = "the initialisers of a list in C are evaluated in the order of the members";
            self.builder.emit(Op::Assumption(text.into()));
        }
        // A range designator repeats one expression. A literal in a loop may read its old self.
        let mut values = FxHashMap::default();
        if decl.name.is_none()
            || order_matters && !entries.is_sorted_by_key(|it| (it.offset, it.bit_offset))
        {
            values.extend(initialisers.into_iter().map(|expr| (expr, self.lasting_value(expr))));
        }
        let is_whole = |entry: &InitEntry| {
            !entry.is_bit_field() && self.unit.size(self.ty(entry.value)) == self.unit.size(decl.ty)
        };
        if !entries.first().is_some_and(is_whole) {
            let length = self.size_of(decl.ty);
            self.builder.emit(Op::Fill { to: object.clone(), byte: Operand::Const(0), length });
        }
        for entry in entries {
            if entry.reverse {
                self.unsupported("`scalar_storage_order`");
            }
            let value =
                values.entry(entry.value).or_insert_with(|| self.value(entry.value)).clone();
            let bits = Bits { first: entry.bit_offset, width: entry.bit_width };
            let place = Place {
                address: object.plus(entry.offset),
                ty: self.ty(entry.value),
                bits: entry.is_bit_field().then_some(bits),
                pointer: None,
            };
            self.at(entry.value, |this| this.write(&place, value));
        }
    }

    /// A value that later effects do not change.
    pub fn lasting_value(&mut self, expr: rucc_sema::ExprId) -> Value {
        let (value, ty) = (self.value(expr), self.ty(expr));
        match value {
            Value::Memory(_) if !matches!(self.tast[expr].kind, ExprKind::Str(_)) => {
                let copy = self.temporary(ty);
                self.at(expr, |this| this.store(copy.clone(), ty, value));
                Value::Memory(copy)
            }
            value => value,
        }
    }

    /// Evaluates the lengths in a variably modified type, where the type is written.
    pub fn evaluate_lengths(&mut self, ty: TypeId) {
        match self.unit.kind(ty) {
            TypeKind::Pointer(inner) => self.evaluate_lengths(inner),
            TypeKind::Array { elem, len } => {
                if let ArrayLen::Variable(id) = len {
                    let length = self.tast.vla_size(id);
                    let value = self.scalar(length);
                    self.evaluated.insert(length, Value::Scalar(value));
                }
                self.evaluate_lengths(elem);
            }
            TypeKind::Record(record) if self.unit.types.record_info(record).variable.is_some() => {
                self.unsupported("a struct of variable size");
            }
            _ => { /* No other type holds an expression. */ }
        }
    }

    /// `void` and functions count as one byte, as in GNU C's pointer arithmetic.
    pub fn size_of(&mut self, ty: TypeId) -> Operand {
        if let Some(size) = self.unit.size(ty) {
            return Operand::Const(size.into());
        }
        match self.unit.kind(ty) {
            TypeKind::Void | TypeKind::Function(_) => Operand::Const(1),
            TypeKind::Array { elem, len } => {
                let count = match len {
                    ArrayLen::Fixed(count) => Operand::Const(count.into()),
                    ArrayLen::Variable(id) => self.word_sized(self.tast.vla_size(id)),
                    ArrayLen::Unknown | ArrayLen::Star => self.unsupported_type(ty),
                };
                let element = self.size_of(elem);
                self.binary(BinaryOp::Mul, self.word, count, element)
            }
            _ => self.unsupported_type(ty),
        }
    }

    /// Gives each integer of a new object any value, as SV-COMP's rules say.
    pub fn fill_integers(&mut self, at: Address, ty: TypeId) {
        match self.unit.kind(ty) {
            TypeKind::Pointer(_) => {}
            TypeKind::Array { elem, len: ArrayLen::Fixed(count @ ..=UNROLLED_ELEMENTS) } => {
                let size = self.unit.size(elem).unwrap_or(0);
                (0..count).for_each(|index| self.fill_integers(at.plus(index * size), elem));
            }
            TypeKind::Array { elem, len: ArrayLen::Fixed(_) | ArrayLen::Variable(_) } => {
                let length = self.size_of(ty);
                self.fill_elements(at, elem, length);
            }
            TypeKind::Record(record) => {
                let record = self.unit.types.record_info(record);
                let is_pointer = |field: &rucc_types::Field| self.holds_only_pointers(field.ty);
                if record.kind == RecordKind::Union && record.fields.iter().any(is_pointer) {
                    return;
                }
                for field in &record.fields {
                    let bits = field.bits.map(|width| Bits { first: field.bit, width });
                    match bits {
                        None => self.fill_integers(at.plus(field.offset), field.ty),
                        Some(_) => {
                            let value = Value::Scalar(self.input(field.ty));
                            let address = at.plus(field.offset);
                            self.write(
                                &Place { address, ty: field.ty, bits, pointer: None },
                                value,
                            );
                        }
                    }
                }
            }
            _ if self.unit.number(ty).is_some() => {
                let value = self.input(ty);
                self.store(at, ty, Value::Scalar(value));
            }
            _ => { /* Other objects stay uninitialised. */ }
        }
    }

    fn holds_only_pointers(&self, ty: TypeId) -> bool {
        match self.unit.kind(ty) {
            TypeKind::Array { elem, .. } => self.holds_only_pointers(elem),
            TypeKind::Record(record) => {
                let fields = &self.unit.types.record_info(record).fields;
                fields.iter().all(|field| self.holds_only_pointers(field.ty))
            }
            kind => matches!(kind, TypeKind::Pointer(_)),
        }
    }

    /// Does [`Lowerer::fill_integers`] for each whole element in `length` bytes.
    pub fn fill_elements(&mut self, start: Address, element: TypeId, length: Operand) {
        let (word, size) = (self.word, self.size_of(element));
        match (size, length) {
            _ if self.holds_only_pointers(element) => return,
            (Operand::Const(0), _) => return,
            (Operand::Const(size), Operand::Const(length)) if length / size <= 1 => {
                return (0..length / size).for_each(|_| self.fill_integers(start.clone(), element));
            }
            _ => {}
        }
        let offset = self.builder.register(word);
        self.builder.emit(Op::Assign { dest: offset, value: Operand::Const(0) });
        let [head, body, end] = [(); 3].map(|()| self.builder.block());
        self.builder.jump(head);
        self.builder.switch_to(head);
        let next = self.binary(BinaryOp::Add, word, offset.into(), size);
        let fits = shapecheck_ir::Comparison::Le { signed: false };
        let fits = self.builder.compare(fits, word, next, length);
        self.builder.branch(fits, 1, body, end);
        self.builder.switch_to(body);
        let base = self.binary(BinaryOp::Add, word, start.base, offset.into());
        self.fill_integers(Address::new(base, start.offset), element);
        self.builder.emit(Op::Assign { dest: offset, value: next });
        self.builder.jump(head);
        self.builder.switch_to(end);
    }
}
