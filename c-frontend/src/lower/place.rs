//! Finds where objects lie, and reads and writes them.

use rucc_ast::UnaryOp as Unary;
use rucc_sema::{Conversion, DeclId, DeclKind, ExprId, ExprKind, StorageDuration};
use rucc_types::{TypeId, TypeKind};
use shapecheck_ir::{Access, Address, BinaryOp, Op, Operand};

use super::arithmetic::{sign_extend, truncate};
use super::{Lowerer, Value};
use crate::types::Class;

/// How deeply a pointer's description may nest before it is left out.
const DESCRIPTION_DEPTH: u32 = 12;

pub struct Place {
    pub address: Address,
    pub ty: TypeId,
    pub bits: Option<Bits>,
    /// The pointer that leads to it, with the alignment that its type promises.
    pub pointer: Option<(Address, u64)>,
}

/// A bit-field, counted from the lowest bit of the byte at its address.
#[derive(Clone, Copy)]
pub struct Bits {
    pub first: u32,
    pub width: u32,
}

impl Bits {
    /// For each byte: its index, its part of the field as a mask, and how many of the field's bits
    /// come before that part.
    fn bytes(self) -> impl Iterator<Item = (u64, u8, u32)> {
        let end = self.first + self.width;
        (0..end.div_ceil(8)).filter(move |_| self.width > 0).map(move |index| {
            let (low, high) = (self.first.max(index * 8), end.min(index * 8 + 8));
            let mask = ((1u32 << (high - low)) - 1) << (low % 8);
            (index.into(), mask as u8, low - self.first)
        })
    }
}

impl Lowerer<'_, '_> {
    /// The object that an lvalue, a function designator or an aggregate value stands for.
    pub fn place(&mut self, expr: ExprId) -> Place {
        let ty = self.ty(expr);
        let address = match self.tast[expr].kind {
            ExprKind::Member { base, field } => return self.member(base, field, ty),
            ExprKind::Decl(decl) => Address::new(self.at(expr, |this| this.object(decl)), 0),
            ExprKind::Str(string) => {
                Address::new(Operand::Global(self.linker.string_literal(self.unit_id, string)), 0)
            }
            ExprKind::CompoundLiteral(decl) => Address::new(self.compound_literal(decl), 0),
            ExprKind::Unary { op: Unary::Deref, operand } => return self.dereference(operand, ty),
            ExprKind::Subscript { base, index } => {
                return self.at(expr, |this| this.element(base, index, ty));
            }
            _ => match self.value(expr) {
                Value::Memory(address) => address,
                Value::Scalar(_) | Value::Void => Address::new(self.unsupported_type(ty), 0),
            },
        };
        Place { address, ty, bits: None, pointer: None }
    }

    pub fn dereference(&mut self, pointer: ExprId, ty: TypeId) -> Place {
        // An array is as aligned as what holds it, which may be packed.
        if let ExprKind::Convert { kind: Conversion::ArrayDecay, operand } = self.tast[pointer].kind
        {
            return Place { ty, ..self.place(operand) };
        }
        if let Some((array, index)) = self.as_element(pointer) {
            return self.element(array, index, ty);
        }
        let (address, align) = (self.target_of(pointer), self.unit.align(ty));
        let is_checked =
            align > 1 && !self.linker.options.sv_comp && !self.linker.is_model(self.unit_id);
        let pointer = is_checked.then(|| (address.clone(), align));
        Place { address, ty, bits: None, pointer }
    }

    /// It follows the access, since a pointer that is also null or dangling is better reported as that.
    pub fn check_alignment(&mut self, place: &Place) {
        if let Some((at, align)) = place.pointer.clone() {
            self.builder.emit(Op::AssertAligned { at, align });
        }
    }

    /// Where an object would lie. Nothing is accessed, so an index may be one past the end of its array.
    pub fn location(&mut self, expr: ExprId) -> Address {
        let outer = std::mem::replace(&mut self.takes_address, true);
        let address = self.place(expr).address;
        self.takes_address = outer;
        address
    }

    fn object(&mut self, id: DeclId) -> Operand {
        let decl = &self.tast[id];
        if decl.register.is_some() {
            return self.unsupported("a variable in a named register");
        }
        if decl.kind == DeclKind::Object && decl.duration == StorageDuration::Automatic {
            self.scopes.used.insert(id);
            let local = self.locals.get(&id).copied();
            return local
                .unwrap_or_else(|| self.unsupported("a variable of an enclosing function"));
        }
        if self.linker.may_be_absent(self.item(id)) {
            return self.unsupported(&format!("the weak symbol `{}`", self.unit.name(id)));
        }
        self.linker.address_of(self.item(id))
    }

    fn member(&mut self, base: ExprId, index: u32, ty: TypeId) -> Place {
        let Place { address, pointer, .. } = self.place(base);
        let record = match self.unit.kind(self.ty(base)) {
            TypeKind::Record(record) => Some(self.unit.types.record_info(record)),
            _ => None,
        };
        let record = record.filter(|record| !record.reverse && record.variable.is_none());
        let Some(field) = record.and_then(|record| record.fields.get(index as usize)) else {
            self.unsupported_type(self.ty(base));
            return Place { address, ty, bits: None, pointer };
        };
        let bits = field.bits.map(|width| Bits { first: field.bit, width });
        Place { address: address.plus(field.offset), ty, bits, pointer }
    }

    /// The object that a pointer expression points to. Nothing is accessed yet.
    pub fn target_of(&mut self, pointer: ExprId) -> Address {
        match self.tast[pointer].kind {
            ExprKind::Convert { kind: Conversion::ArrayDecay, operand }
                if !self.evaluated.contains_key(&pointer) =>
            {
                self.place(operand).address
            }
            ExprKind::Unary { op: Unary::AddrOf, operand } => self.location(operand),
            _ => {
                let base = self.word_sized(pointer);
                let pointee = self.unit.pointee(self.ty(pointer));
                let is_model = self.linker.is_model(self.unit_id);
                let access = Access {
                    pointer: self.describe(pointer, 0).filter(|_| !is_model).map(Into::into),
                    pointee: pointee.and_then(|pointee| self.described(pointee)),
                    offset: 0,
                    is_moved: false,
                    is_pinned: false,
                };
                Address { base, offset: 0, access }
            }
        }
    }

    /// The models see every block as bytes, which says nothing about it.
    fn described(&mut self, ty: TypeId) -> Option<shapecheck_ir::TypeId> {
        let is_known = self.unit.size(ty).is_some() && self.unit.class(ty) != Class::Void;
        (is_known && !self.linker.is_model(self.unit_id))
            .then(|| self.linker.ir_type(self.unit_id, ty))
    }

    fn element(&mut self, base: ExprId, index: ExprId, ty: TypeId) -> Place {
        if self.unit.pointee(self.ty(base)).is_none() {
            let address = Address::new(self.unsupported_type(self.ty(base)), 0);
            return Place { address, ty, bits: None, pointer: None };
        }
        let first = self.dereference(base, ty);
        Place { address: self.indexed(first.address, base, index, ty), ..first }
    }

    fn indexed(
        &mut self,
        mut address: Address,
        base: ExprId,
        index: ExprId,
        ty: TypeId,
    ) -> Address {
        let (index, size) = (self.word_sized(index), self.size_of(ty));
        self.check_index(base, index, size);
        if self.takes_address {
            self.check_displacement(address.clone(), BinaryOp::Add, index, size);
        }
        let is_member =
            matches!(self.tast[base].kind, ExprKind::Convert { kind: Conversion::ArrayDecay, .. });
        match self.binary(BinaryOp::Mul, self.word, index, size) {
            Operand::Const(bytes) if is_member => {
                return address.plus(sign_extend(bytes, self.word) as u64);
            }
            Operand::Const(bytes) => {
                address.offset = address.offset.wrapping_add(sign_extend(bytes, self.word) as i64);
            }
            bytes => address.base = self.binary(BinaryOp::Add, self.word, address.base, bytes),
        }
        address.access.pointee = address.access.pointee.and_then(|_| self.described(ty));
        address.access.offset = 0;
        address
    }

    /// A pointer expression in the user's words, if it is simple enough to name.
    pub fn describe(&self, expr: ExprId, depth: u32) -> Option<String> {
        let inner = |expr| (depth < DESCRIPTION_DEPTH).then(|| self.describe(expr, depth + 1))?;
        let operand = |expr| {
            inner(expr).map(|text| if text.starts_with('*') { format!("({text})") } else { text })
        };
        match self.tast[expr].kind {
            ExprKind::Decl(decl) => Some(self.unit.name(decl).to_owned()),
            ExprKind::Const(value) => match self.tast[value] {
                rucc_sema::Const::Int(value) if depth > 2 => Some(value.to_string()),
                _ => None,
            },
            ExprKind::Convert { operand, .. } | ExprKind::Cast(operand) => inner(operand),
            ExprKind::Unary { op: Unary::Deref, operand } => Some(format!("*{}", inner(operand)?)),
            ExprKind::Subscript { base, index } => Some(format!(
                "{}[{}]",
                operand(base)?,
                self.describe(index, depth + 3).unwrap_or("..".into())
            )),
            ExprKind::Call { callee, args } => {
                Some(format!("{}({})", operand(callee)?, if args.is_empty() { "" } else { ".." }))
            }
            ExprKind::Member { mut base, field } => {
                let name = self.field_name(base, field)?;
                while let ExprKind::Member { base: outer, field } = self.tast[base].kind
                    && self.field_name(outer, field).is_none()
                {
                    base = outer;
                }
                Some(match self.tast[base].kind {
                    ExprKind::Unary { op: Unary::Deref, operand: pointer } => {
                        format!("{}->{name}", operand(pointer)?)
                    }
                    _ => format!("{}.{name}", operand(base)?),
                })
            }
            _ => None,
        }
    }

    fn field_name(&self, record: ExprId, field: u32) -> Option<&str> {
        let TypeKind::Record(record) = self.unit.kind(self.ty(record)) else { return None };
        let name = self.unit.types.record_info(record).fields.get(field as usize)?.name?;
        Some(self.unit.names.resolve(name))
    }

    pub fn pointer_to(&mut self, address: &Address) -> Operand {
        let offset = Operand::Const(truncate(address.offset as u128, self.word));
        self.binary(BinaryOp::Add, self.word, address.base, offset)
    }

    pub fn load(&mut self, from: Address, ty: TypeId) -> Value {
        match self.unit.class(ty) {
            Class::Void => Value::Void,
            Class::Scalar(size) => Value::Scalar(self.builder.load(from, size)),
            Class::Memory => Value::Memory(from),
        }
    }

    pub fn store(&mut self, to: Address, ty: TypeId, value: Value) {
        match (self.unit.class(ty), value) {
            (Class::Scalar(size), Value::Scalar(value)) => self.builder.store(to, size, value),
            (Class::Memory, Value::Memory(from)) => {
                let length = self.size_of(ty);
                self.builder.emit(Op::Copy { to, from, length });
            }
            _ => _ = self.unsupported_type(ty),
        }
    }

    pub fn read(&mut self, place: &Place) -> Value {
        let value = self.read_bits(place);
        self.check_alignment(place);
        value
    }

    fn read_bits(&mut self, place: &Place) -> Value {
        let Some(bits) = place.bits else { return self.load(place.address.clone(), place.ty) };
        let size = self.scalar_size(place.ty);
        let mut value = Operand::Const(0);
        for (index, mask, before) in bits.bytes() {
            let byte = self.builder.load(place.address.plus(index), 1);
            let byte = self.binary(BinaryOp::And, 1, byte, Operand::Const(mask.into()));
            let low = Operand::Const(mask.trailing_zeros().into());
            let part = self.binary(BinaryOp::Shr { signed: false }, 1, byte, low);
            let part = self.resize(part, 1, size, false);
            let part = self.binary(BinaryOp::Shl, size, part, Operand::Const(before.into()));
            value = self.binary(BinaryOp::Or, size, value, part);
        }
        Value::Scalar(self.keep_bits(value, size, bits.width, self.unit.is_signed(place.ty)))
    }

    /// Returns the value that the object then has.
    pub fn write(&mut self, place: &Place, value: Value) -> Value {
        let value = self.write_bits(place, value);
        self.check_alignment(place);
        value
    }

    fn write_bits(&mut self, place: &Place, value: Value) -> Value {
        let (Some(bits), &Value::Scalar(value)) = (place.bits, &value) else {
            self.store(place.address.clone(), place.ty, value.clone());
            return match value {
                Value::Memory(_) => Value::Memory(place.address.clone()),
                scalar => scalar,
            };
        };
        let size = self.scalar_size(place.ty);
        for (index, mask, before) in bits.bytes() {
            let before = Operand::Const(before.into());
            let part = self.binary(BinaryOp::Shr { signed: false }, size, value, before);
            let part = self.resize(part, size, 1, false);
            let part =
                self.binary(BinaryOp::Shl, 1, part, Operand::Const(mask.trailing_zeros().into()));
            let mut byte = self.binary(BinaryOp::And, 1, part, Operand::Const(mask.into()));
            if mask != u8::MAX {
                let old = self.builder.load(place.address.plus(index), 1);
                let kept = self.binary(BinaryOp::And, 1, old, Operand::Const((!mask).into()));
                byte = self.binary(BinaryOp::Or, 1, kept, byte);
            }
            self.builder.store(place.address.plus(index), 1, byte);
        }
        Value::Scalar(self.keep_bits(value, size, bits.width, self.unit.is_signed(place.ty)))
    }
}
