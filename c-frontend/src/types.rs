//! Answers questions about C types, and describes them to the IR.

use rucc_types::{ArrayLen, FunctionType, RecordId, TypeId, TypeKind};
use shapecheck_ir as ir;

use crate::Unit;
use crate::link::{Linker, UnitId};

/// How the values of a type are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Void,
    /// In a register of this size.
    Scalar(u8),
    /// In memory: records, arrays, vectors, complex numbers and floats of odd sizes.
    Memory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Bool,
    /// A pointer is an unsigned integer. A `_BitInt` has fewer bits than its size holds.
    Integer {
        signed: bool,
        bits: u32,
    },
    Float,
}

impl Unit {
    /// The type without typedefs and `_Atomic`.
    pub(crate) fn kind(&self, ty: TypeId) -> TypeKind {
        match self.types.kind(self.types.canonical(ty)) {
            TypeKind::Atomic(inner) => self.kind(inner),
            kind => kind,
        }
    }

    /// The size, if it is a constant.
    pub(crate) fn size(&self, ty: TypeId) -> Option<u64> {
        rucc_types::layout(&self.types, ty, &self.dialect.target).ok().map(|layout| layout.size)
    }

    pub(crate) fn align(&self, ty: TypeId) -> u64 {
        rucc_types::align(&self.types, ty, &self.dialect.target).unwrap_or(1).max(1)
    }

    /// The alignment of a variable. The ABI of x86-64 gives more to an array of 16 bytes or more.
    pub(crate) fn variable_align(&self, decl: &rucc_sema::Decl) -> u64 {
        let is_raised = matches!(self.kind(decl.ty), TypeKind::Array { .. })
            && decl.name.is_some()
            && self.size(decl.ty).is_none_or(|size| size >= 16)
            && self.triple().starts_with("x86_64");
        let least = decl.alignment.map_or(if is_raised { 16 } else { 1 }, u64::from);
        self.align(decl.ty).max(least)
    }

    pub(crate) fn pointee(&self, ty: TypeId) -> Option<TypeId> {
        match self.kind(ty) {
            TypeKind::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    /// The signature of a function, or of what a function pointer points to.
    pub(crate) fn signature(&self, ty: TypeId) -> Option<&FunctionType> {
        match self.kind(self.pointee(ty).unwrap_or(ty)) {
            TypeKind::Function(function) => Some(self.types.signature(function)),
            _ => None,
        }
    }

    pub(crate) fn class(&self, ty: TypeId) -> Class {
        match self.number(ty) {
            Some((_, size)) => Class::Scalar(size),
            None if self.kind(ty) == TypeKind::Void => Class::Void,
            None => Class::Memory,
        }
    }

    /// What kind of number fits a register, and its size.
    pub(crate) fn number(&self, ty: TypeId) -> Option<(Number, u8)> {
        let target = &self.dialect.target;
        let number = match self.kind(ty) {
            TypeKind::Bool => Number::Bool,
            TypeKind::Float(_) => Number::Float,
            TypeKind::Pointer(_) => Number::Integer { signed: false, bits: target.pointer_width },
            TypeKind::Int(_) | TypeKind::Enum(_) | TypeKind::BitInt { .. } => {
                let plain = match self.types.kind(self.types.canonical(ty)) {
                    TypeKind::Atomic(inner) => inner,
                    _ => ty,
                };
                let info = rucc_types::integer_info(&self.types, plain, target)?;
                Number::Integer { signed: info.signed, bits: info.width }
            }
            _ => return None,
        };
        let size = self.size(ty).filter(|size| size.is_power_of_two() && *size <= 16)?;
        Some((number, size as u8))
    }

    pub(crate) fn is_signed(&self, ty: TypeId) -> bool {
        matches!(self.number(ty), Some((Number::Integer { signed: true, .. }, _)))
    }

    pub(crate) fn spell(&self, ty: TypeId) -> String {
        rucc_types::spell(&self.types, &self.names, ty)
    }

    pub(crate) fn record_name(&self, record: RecordId) -> String {
        let info = self.types.record_info(record);
        if let Some(tag) = info.tag {
            return format!("{} {}", info.kind.as_str(), self.names.resolve(tag));
        }
        let mut aliases = self.types.aliases().iter();
        match aliases.find(|alias| self.kind(alias.of) == TypeKind::Record(record)) {
            Some(alias) => self.names.resolve(alias.name).to_owned(),
            None => format!("unnamed {}", info.kind.as_str()),
        }
    }
}

impl Linker<'_> {
    /// The IR's description of a type. One with no constant size is described as empty.
    pub fn ir_type(&mut self, unit_id: UnitId, ty: TypeId) -> ir::TypeId {
        let unit = self.units[unit_id];
        let ty = unit.types.canonical(ty);
        if let Some(&known) = self.types.get(&(unit_id, ty)) {
            return known;
        }
        let size = unit.size(ty);
        let name = match unit.kind(ty) {
            TypeKind::Record(record) => unit.record_name(record),
            _ => unit.spell(ty),
        };
        let kind = match unit.kind(ty) {
            _ if size.is_none() => ir::TypeKind::Opaque,
            TypeKind::Pointer(_) => ir::TypeKind::Pointer,
            TypeKind::Array { elem, len: ArrayLen::Fixed(count) } => {
                ir::TypeKind::Array { element: self.ir_type(unit_id, elem), count }
            }
            // A `va_list` holds one pointer here, whatever its fields say.
            TypeKind::Record(_) if name.starts_with("struct __va_list") => ir::TypeKind::Opaque,
            TypeKind::Record(record) => ir::TypeKind::Record(self.fields(unit_id, record)),
            _ if unit.number(ty).is_some() => ir::TypeKind::Scalar,
            _ => ir::TypeKind::Opaque,
        };
        let id =
            self.program.add_type(ir::Type { name: name.into(), size: size.unwrap_or(0), kind });
        self.types.insert((unit_id, ty), id);
        id
    }

    fn fields(&mut self, unit_id: UnitId, record: RecordId) -> Vec<ir::Field> {
        let unit = self.units[unit_id];
        let mut fields: Vec<ir::Field> = Vec::new();
        for field in &unit.types.record_info(record).fields {
            let name: ir::Text = field.name.map_or("", |name| unit.names.resolve(name)).into();
            let Some(width) = field.bits else {
                let ty = self.ir_type(unit_id, field.ty);
                fields.push(ir::Field { name, offset: field.offset, ty });
                continue;
            };
            // Bit-fields are accessed a byte at a time.
            let ty = self.ir_type(unit_id, unit.types.int(rucc_types::IntKind::UChar));
            let bytes = if width == 0 { 0 } else { u64::from(field.bit + width).div_ceil(8) };
            for offset in field.offset..field.offset + bytes {
                if fields.last().is_none_or(|last| (last.offset, last.ty) != (offset, ty)) {
                    fields.push(ir::Field { name: name.clone(), offset, ty });
                }
            }
        }
        fields
    }
}
