//! Describes C's side of the symbols that another language shares with it.

use std::collections::BTreeMap;

use rucc_sema::{DeclId, DeclKind, Definition, Linkage};
use rucc_types::{RecordKind, TypeId, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::interface::{FormId, Interface, Kind, Member, Symbol};
use shapecheck_ir::{Program, Span};

use crate::Unit;
use crate::types::Number;

/// For each symbol of `other`: its definitions in `units` or, if there are none, its declarations.
pub fn interface(program: &mut Program, units: &[Unit], other: &Interface) -> Interface {
    let wanted: FxHashSet<&str> = other.symbols.iter().map(|symbol| &*symbol.name).collect();
    let mut found: BTreeMap<String, Vec<(bool, usize, DeclId)>> = BTreeMap::new();
    let units = units.iter().enumerate().filter(|(_, unit)| unit.target() == program.target);
    let units: BTreeMap<usize, &Unit> = units.filter(|_| !wanted.is_empty()).collect();
    for (&index, unit) in &units {
        for &id in unit.tast.top_level() {
            let decl = &unit.tast[id];
            let is_definition = match decl.kind {
                _ if decl.linkage != Linkage::External => continue,
                DeclKind::Function => decl.body.is_some(),
                DeclKind::Object => decl.state != Definition::Declared,
                DeclKind::Type => continue,
            };
            let symbol = unit.symbol(id);
            if wanted.contains(&*symbol) {
                found.entry(symbol).or_default().push((is_definition, index, id));
            }
        }
    }

    let mut describer = Describer { interface: Interface::default(), known: FxHashMap::default() };
    for (name, decls) in found {
        let is_defined = decls.iter().any(|&(is_definition, ..)| is_definition);
        let mut places = FxHashSet::default();
        for (is_definition, index, id) in decls.into_iter().filter(|it| it.0 == is_defined) {
            let unit = units[&index];
            let place = unit.tast.definition_span(id);
            let (file, _) = unit.map.line_of(place.lo);
            let place = unit.map.locate(place);
            let file = program.add_file(&unit.map.files[file].path, unit.origin_of(file));
            let (start, end) = (place.start, place.end);
            let span =
                program.add_span(Span { file, start, end, function: None, inlined_at: None });
            if places.insert(span) {
                let (name, form) =
                    (name.as_str().into(), describer.form(index, unit, unit.tast[id].ty));
                describer.interface.symbols.push(Symbol { name, form, is_definition, span });
            }
        }
    }
    describer.interface
}

struct Describer {
    interface: Interface,
    known: FxHashMap<(usize, TypeId), FormId>,
}

impl Describer {
    fn form(&mut self, index: usize, unit: &Unit, ty: TypeId) -> FormId {
        if let Some(&known) = self.known.get(&(index, ty)) {
            return known;
        }
        let size = unit.size(ty).filter(|_| !matches!(unit.kind(ty), TypeKind::Void));
        let id = self.interface.reserve(unit.spell(ty), size.unwrap_or(0));
        self.known.insert((index, ty), id);
        self.interface.forms[id].kind = match unit.kind(ty) {
            TypeKind::Void => Kind::Void,
            TypeKind::Pointer(pointee) => Kind::Pointer(self.form(index, unit, pointee)),
            TypeKind::Function(function) => match unit.types.signature(function) {
                signature if signature.prototyped => Kind::Function {
                    params: signature.params.iter().map(|&it| self.form(index, unit, it)).collect(),
                    result: self.form(index, unit, signature.ret),
                    is_variadic: signature.variadic,
                },
                _ => Kind::Unknown,
            },
            _ if size.is_none() => Kind::Unknown,
            TypeKind::Array { elem, .. } => Kind::Array(self.form(index, unit, elem)),
            // How a `va_list` is passed differs from how it is stored.
            TypeKind::Record(record) if unit.record_name(record).contains("__va_list") => {
                Kind::Unknown
            }
            TypeKind::Record(record) => match unit.types.record_info(record) {
                info if info.transparent => Kind::Unknown,
                info if info.kind == RecordKind::Union => Kind::Bytes,
                info => {
                    let fields = info.fields.iter().filter(|field| field.bits.is_none());
                    let member = |field: &rucc_types::Field| Member {
                        name: field.name.map_or("", |name| unit.names.resolve(name)).into(),
                        offset: field.offset,
                        form: self.form(index, unit, field.ty),
                        span: None,
                    };
                    Kind::Struct(fields.map(member).collect())
                }
            },
            _ => match unit.number(ty) {
                Some((Number::Bool | Number::Integer { .. }, _)) => Kind::Integer,
                Some((Number::Float, 4 | 8)) => Kind::Float,
                // Rust has no `long double`, complex or vector type to match.
                Some((Number::Float, _)) | None => Kind::Unknown,
            },
        };
        id
    }
}
