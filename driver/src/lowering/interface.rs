//! The symbols that Rust shares with C: defines those that it exports, and describes them all.

use rustc_hash::FxHashMap;
use shapecheck_ir::interface::{FormId, Interface, Kind, Member, Symbol};

use super::layout::Tag;
use super::{Layout, Lowerer};
use crate::model::{AdtKind, DefId, ItemKind, Signature, Ty, TyKind};

impl Lowerer<'_> {
    /// Asks for the functions and statics that C can name, in each crate that has been read.
    pub(super) fn request_exports(&mut self) {
        let store = self.store;
        for def in store.linked_by_name() {
            let item = store.item(def);
            // One that cannot be lowered has no definition, which is unsupported where C uses it.
            let is_defined = match &item.kind {
                ItemKind::Function(function) => {
                    function.has_body
                        && item.generics.params.is_empty()
                        && self.body_function(def, Vec::new()).is_ok()
                }
                ItemKind::Static(it) => !it.is_foreign && self.static_global(def).is_ok(),
                _ => false,
            };
            if is_defined {
                self.linked.insert(def);
            }
        }
    }

    /// What the selected crates declare, and what the lowered code uses of the others.
    pub(super) fn interface(&mut self) -> Interface {
        let store = self.store;
        let mut defs = self.linked.clone();
        defs.extend(store.selected().into_iter().flat_map(|krate| store.items(krate)));
        let mut describer =
            Describer { cx: self, interface: Interface::default(), known: FxHashMap::default() };
        defs.into_iter().for_each(|def| describer.add_symbol(def));
        describer.interface
    }
}

struct Describer<'c, 'a> {
    cx: &'c mut Lowerer<'a>,
    interface: Interface,
    known: FxHashMap<Ty, FormId>,
}

/// A generic type can lead to ever larger ones through its pointers.
const LARGEST_TYPE: usize = 100;

impl Describer<'_, '_> {
    fn add_symbol(&mut self, def: DefId) {
        let item = self.cx.store.item(def);
        let (name, form, is_foreign) = match &item.kind {
            ItemKind::Function(function) if item.generics.params.is_empty() => {
                let Some(name) = &function.symbol else { return };
                (name, self.function(&function.signature), function.is_foreign)
            }
            ItemKind::Static(definition) => {
                let Some(name) = &definition.symbol else { return };
                (name, self.form(&definition.ty), definition.is_foreign)
            }
            _ => return,
        };
        let span = self.cx.sources.own_span(self.cx.store, def);
        let span = self.cx.sources.span(self.cx.program, &span, None);
        let symbol = Symbol { name: name.clone(), form, is_definition: !is_foreign, span };
        self.interface.symbols.push(symbol);
    }

    fn function(&mut self, signature: &Signature) -> FormId {
        let mut params: Vec<_> = signature.inputs.iter().map(|ty| self.form(ty)).collect();
        params.retain(|&param| !matches!(self.interface.forms[param].kind, Kind::Void));
        let (result, is_variadic) = (self.form(&signature.output), signature.variadic);
        let id = self.interface.reserve("fn", 0);
        self.interface.forms[id].kind = Kind::Function { params, result, is_variadic };
        id
    }

    fn form(&mut self, ty: &Ty) -> FormId {
        let ty = self.cx.instantiate(ty, &[]);
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let mut parts = 0;
        ty.walk(&mut |_| parts += 1);
        let layout = self.cx.layout(&ty).ok().filter(|_| parts < LARGEST_TYPE);
        let size = layout.as_ref().map_or(0, |layout| layout.size);
        let id = self.interface.reserve(self.cx.store.display(&ty), size);
        self.known.insert(ty.clone(), id);
        if let Some(layout) = layout.filter(|it| it.is_inhabited && !self.cx.is_unsized(&ty)) {
            self.interface.forms[id].kind = self.kind(&ty, &layout);
        }
        id
    }

    fn kind(&mut self, ty: &Ty, layout: &Layout) -> Kind {
        match ty.kind() {
            _ if layout.size == 0 => Kind::Void,
            TyKind::Bool | TyKind::Char | TyKind::Int(_) => Kind::Integer,
            TyKind::Float(_) => Kind::Float,
            TyKind::FnPtr(signature) => Kind::Pointer(self.function(signature)),
            TyKind::Ptr { pointee, .. } | TyKind::Ref { pointee, .. } => match layout.is_scalar {
                true => Kind::Pointer(self.form(pointee)),
                false => Kind::Bytes,
            },
            TyKind::Array(element, _) => Kind::Array(self.form(element)),
            TyKind::Adt { def, .. } => self.adt(*def, layout),
            _ => Kind::Unknown,
        }
    }

    fn adt(&mut self, def: DefId, layout: &Layout) -> Kind {
        let item = self.cx.store.item(def);
        let Some(adt) = item.as_adt() else { return Kind::Unknown };
        let is_struct = adt.kind == AdtKind::Struct;
        if !(layout.is_guaranteed || is_struct && adt.repr.c) {
            let fields = adt.variants.iter().flat_map(|variant| &variant.fields);
            return match is_struct && !self.cx.is_model(def) {
                true => Kind::Unordered(fields.map(|field| field.name.clone()).collect()),
                false => Kind::Unknown,
            };
        }
        if layout.is_scalar {
            if matches!(layout.tag, Tag::Direct { .. }) {
                return Kind::Integer;
            }
            let forms: Vec<_> = layout.fields.iter().flatten().map(|it| self.form(&it.1)).collect();
            let mut forms = forms.into_iter().map(|form| &self.interface.forms[form]);
            return forms.find(|form| form.size > 0).map_or(Kind::Unknown, |it| it.kind.clone());
        }
        if !is_struct {
            return Kind::Bytes;
        }
        let mut members = Vec::new();
        for (field, (offset, ty)) in adt.variants[0].fields.iter().zip(&layout.fields[0]) {
            let span = Some(self.cx.sources.span(self.cx.program, &field.span, None));
            let span = span.filter(|&span| self.cx.program.is_user_span(span));
            let (name, form) = (field.name.clone(), self.form(ty));
            members.push(Member { name, offset: *offset, form, span });
            // Where a field's size is our own choice, so are the offsets after it.
            if !self.cx.layout(ty).is_ok_and(|layout| layout.is_guaranteed) {
                return Kind::Unknown;
            }
        }
        Kind::Struct(members)
    }
}
