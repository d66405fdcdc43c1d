//! Lays out static objects and string literals.

use rucc_sema::{Base, Const, Conversion, DeclId, ExprId, ExprKind, InitEntry, Linkage, StrId};
use rucc_types::Qualifiers;
use shapecheck_ir::{Contents, Global, GlobalId, Operand};

use crate::link::{Item, Linker, Pending, UnitId};
use crate::lower::label_address;

/// Explicit initialisers may not reach further than this into an object.
const MAX_IMAGE: u64 = 1 << 28;

/// The contents of a global, as they are written.
#[derive(Default)]
struct Image {
    bytes: Vec<u8>,
    pointers: Vec<(u64, Operand, i64)>,
}

impl Image {
    /// The bytes at `offset`, from which any pointer is dropped: a later designator overrides.
    fn range(&mut self, offset: u64, length: u64) -> Option<&mut [u8]> {
        let end = offset.checked_add(length).filter(|&end| end <= MAX_IMAGE)?;
        if offset < self.bytes.len() as u64 {
            self.pointers.retain(|pointer| !(offset..end).contains(&pointer.0));
        }
        self.bytes.resize(self.bytes.len().max(end as usize), 0);
        Some(&mut self.bytes[offset as usize..end as usize])
    }

    fn write(&mut self, offset: u64, length: u64, bytes: &[u8]) -> Option<()> {
        let range = self.range(offset, length)?;
        let padded = bytes.iter().copied().chain(std::iter::repeat(0));
        range.iter_mut().zip(padded).for_each(|(to, byte)| *to = byte);
        Some(())
    }

    fn write_bits(&mut self, offset: u64, entry: &InitEntry, value: u128) -> Option<()> {
        let range =
            self.range(offset, u64::from(entry.bit_offset + entry.bit_width).div_ceil(8))?;
        for index in 0..entry.bit_width.min(128) {
            let at = (entry.bit_offset + index) as usize;
            let bit = (value >> index) as u8 & 1;
            range[at / 8] = range[at / 8] & !(1 << (at % 8)) | bit << (at % 8);
        }
        Some(())
    }
}

impl Linker<'_> {
    /// The global that `item` declares, which will get its contents if C defines it.
    pub fn global(&mut self, item: Item) -> GlobalId {
        if let Some(&known) = self.globals.get(&item) {
            return known;
        }
        let unit = self.units[item.unit];
        let id = match (self.decl(item).linkage, unit.name(item.decl)) {
            (Linkage::External, _) => self.program.global_for_symbol(&unit.symbol(item.decl)),
            (_, name) => self.program.globals.push(Global {
                name: if name.is_empty() { "a compound literal" } else { name }.into(),
                symbol: None,
                size: 0,
                align: 1,
                read_only: false,
                contents: Contents::Unknown(format!("`{name}` has no definition in sight").into()),
            }),
        };
        self.globals.insert(item, id);
        if matches!(self.program.globals[id].contents, Contents::Unknown(_))
            && let Some(definition) = self.definition(item)
            && (definition == item || self.globals.insert(definition, id).is_none())
        {
            self.pending.push_back(Pending::Global(id, definition));
        }
        id
    }

    pub fn string_literal(&mut self, unit: UnitId, string: StrId) -> GlobalId {
        let unit = self.units[unit];
        let bytes = unit.tast[string].bytes(&unit.dialect.target);
        *self.strings.entry(bytes).or_insert_with_key(|bytes| {
            let text = unit.string(string);
            let short: String = text.chars().take(24).collect();
            let ellipsis = if short.len() < text.len() { "..." } else { "" };
            self.program.globals.push(Global {
                name: format!("\"{}{ellipsis}\"", short.escape_debug()).into(),
                symbol: None,
                size: bytes.len() as u64,
                align: u64::from(
                    unit.tast[string].encoding.element_width(&unit.dialect.target) / 8,
                ),
                read_only: true,
                contents: Contents::Data {
                    bytes: bytes.clone(),
                    pointers: Vec::new(),
                    uninit: Vec::new(),
                },
            })
        })
    }

    pub fn define_global(&mut self, id: GlobalId, item: Item) {
        let (unit, decl) = (self.units[item.unit], self.decl(item));
        let size = unit.size(decl.ty).map(|size| size.max(unit.tast.extent(item.decl)));
        let mut image = Image::default();
        let is_read = self.write_object(&mut image, item.unit, item.decl, 0).is_some()
            && size.is_some_and(|size| image.bytes.len() as u64 <= size);
        let global = &mut self.program.globals[id];
        global.size = size.unwrap_or(0);
        global.align = unit.variable_align(decl);
        global.read_only = unit.types.object_quals(decl.ty).has(Qualifiers::CONST);
        let name = &global.name;
        global.contents = if self.conflicts.contains(&item) {
            Contents::Unknown(format!("`{name}` is defined in more than one file").into())
        } else if is_read {
            Contents::Data { bytes: image.bytes, pointers: image.pointers, uninit: Vec::new() }
        } else {
            Contents::Unknown(format!("the initialiser of `{name}` is not modelled").into())
        };
    }

    fn write_object(
        &mut self,
        image: &mut Image,
        unit: UnitId,
        decl: DeclId,
        at: u64,
    ) -> Option<()> {
        let tast = &self.units[unit].tast;
        let entries = tast[decl].init.map_or(&[][..], |list| &tast[list]);
        entries.iter().try_for_each(|entry| self.write_entry(image, unit, entry, at + entry.offset))
    }

    fn write_entry(
        &mut self,
        image: &mut Image,
        unit_id: UnitId,
        entry: &InitEntry,
        offset: u64,
    ) -> Option<()> {
        let unit = self.units[unit_id];
        let ty = unit.tast[entry.value].ty;
        let size = unit.size(ty).filter(|_| !entry.reverse)?;
        if !rucc_types::is_scalar(&unit.types, ty) {
            return self.write_aggregate(image, unit_id, entry.value, offset, size);
        }
        let bits = match unit.evaluator().initializer(entry.value).ok()? {
            Const::Int(value) => value as u128,
            Const::Float(value) => value.to_bits(),
            Const::Apart { to, from } => label_address(to).wrapping_sub(label_address(from)),
            Const::Complex { .. } | Const::ComplexInt { .. } => return None,
            Const::Address(address) => {
                let target = match address.base {
                    Base::Absolute => Operand::Const(0),
                    Base::Label(label) => Operand::Const(label_address(label)),
                    Base::Str(string) => Operand::Global(self.string_literal(unit_id, string)),
                    Base::Decl(decl) => {
                        let item = Item { unit: unit_id, decl };
                        (!self.may_be_absent(item)).then(|| self.address_of(item))?
                    }
                };
                if let Operand::Const(base) = target {
                    base.wrapping_add(address.offset as u128)
                } else {
                    let fits = size == u64::from(unit.target().pointer_size);
                    image.write(offset, size, &[]).filter(|()| fits && !entry.is_bit_field())?;
                    image.pointers.push((offset, target, address.offset as i64));
                    return Some(());
                }
            }
        };
        match entry.is_bit_field() {
            true => image.write_bits(offset, entry, bits),
            false => image.write(offset, size, &bits.to_le_bytes()).filter(|()| size <= 16),
        }
    }

    fn write_aggregate(
        &mut self,
        image: &mut Image,
        unit_id: UnitId,
        value: ExprId,
        offset: u64,
        size: u64,
    ) -> Option<()> {
        let unit = self.units[unit_id];
        match unit.tast[value].kind {
            ExprKind::Str(string) => {
                image.write(offset, size, &unit.tast[string].bytes(&unit.dialect.target))
            }
            ExprKind::Convert { kind: Conversion::Lvalue, operand } => {
                self.write_aggregate(image, unit_id, operand, offset, size)
            }
            ExprKind::CompoundLiteral(decl) => {
                image.write(offset, size, &[])?;
                self.write_object(image, unit_id, decl, offset)
            }
            _ => None,
        }
    }
}
