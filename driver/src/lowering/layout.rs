//! Sizes, offsets and tags.
//!
//! Primitives and `repr(C)`, `transparent`, `packed` and integer reprs are laid out as rustc must.
//! The rest get one valid layout: fields by falling alignment, and the null niche but no other.

use std::rc::Rc;

use shapecheck_ir::{Field, Text, Type, TypeId, TypeKind};

use super::types::{Metadata, array_length};
use super::{Lowered, Lowerer, reason};
use crate::model::{AdtKind, IntTy, Item, ItemKind, Repr, Ty, TyKind};

#[derive(Clone, Debug)]
pub struct Layout {
    /// Of an unsized type, the size of what comes before its tail.
    pub size: u64,
    /// Of a type that ends in a `dyn`, the least that it can be.
    pub align: u64,
    pub id: TypeId,
    /// The offset and type of each field, by variant.
    pub fields: Vec<Vec<(u64, Ty)>>,
    /// Whether a value is one number or address, which a register can hold.
    pub is_scalar: bool,
    pub(super) is_union: bool,
    pub(super) is_inhabited: bool,
    /// Whether every compiler must lay it out like this.
    pub(super) is_guaranteed: bool,
    pub tag: Tag,
    /// The discriminant of each variant, sign-extended.
    pub discriminants: Vec<u128>,
    /// A scalar that is never zero.
    pub(super) niche: Option<Niche>,
}

#[derive(Clone, Copy, Debug)]
pub struct Niche {
    pub offset: u64,
    pub size: u8,
}

#[derive(Clone, Copy, Debug)]
pub enum Tag {
    /// Only this variant exists.
    Single(usize),
    /// The discriminant comes first.
    Direct { size: u8, signed: bool },
    /// Zero in the niche of the `full` variant means the `empty` one.
    Niche { niche: Niche, empty: usize, full: usize },
}

/// The fields of one variant, placed.
struct Placed {
    fields: Vec<(u64, Ty)>,
    layouts: Vec<Rc<Layout>>,
    end: u64,
    align: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Declared,
    Falling,
    FallingButLast,
    Rising,
    Overlaid,
}

const LARGEST: u64 = 1 << 47;

impl Placed {
    fn is_inhabited(&self) -> bool {
        self.layouts.iter().all(|field| field.is_inhabited)
    }

    fn occupied(&self) -> impl Iterator<Item = (u64, &Layout)> {
        self.fields
            .iter()
            .zip(&self.layouts)
            .map(|((offset, _), layout)| (*offset, &**layout))
            .filter(|(_, layout)| layout.size > 0)
    }

    fn niche(&self) -> Option<Niche> {
        self.occupied().find_map(|(offset, field)| {
            field.niche.map(|niche| Niche { offset: offset + niche.offset, ..niche })
        })
    }

    fn is_empty(&self) -> bool {
        self.occupied().next().is_none()
    }
}

impl Lowerer<'_> {
    pub fn layout(&mut self, ty: &Ty) -> Lowered<Rc<Layout>> {
        if let Some(layout) = self.layouts.get(ty) {
            return layout.clone();
        }
        let too_deep = || Err("a type that nests too deeply".into());
        let layout = self.nested(|cx| cx.lay_out(ty)).unwrap_or_else(too_deep).map(Rc::new);
        self.layouts.insert(ty.clone(), layout.clone());
        layout
    }

    pub(super) fn int_size(&self, int: IntTy) -> u8 {
        int.size.unwrap_or(self.word)
    }

    fn lay_out(&mut self, ty: &Ty) -> Lowered<Layout> {
        let word = self.word;
        let non_null = Some(Niche { offset: 0, size: word });
        Ok(match ty.kind() {
            TyKind::Bool => self.scalar(ty, 1, TypeKind::Scalar),
            TyKind::Char => self.scalar(ty, 4, TypeKind::Scalar),
            TyKind::Int(int) => self.scalar(ty, self.int_size(*int), TypeKind::Scalar),
            TyKind::Float(size) => self.scalar(ty, *size, TypeKind::Scalar),
            TyKind::FnPtr(_) => {
                Layout { niche: non_null, ..self.scalar(ty, word, TypeKind::Pointer) }
            }
            TyKind::Ref { pointee, .. } => Layout { niche: non_null, ..self.pointer(ty, pointee)? },
            TyKind::Ptr { pointee, .. } => self.pointer(ty, pointee)?,
            TyKind::Never => Layout { is_inhabited: false, ..self.empty(ty) },
            TyKind::FnItem(_) => self.empty(ty),
            TyKind::Str | TyKind::Dyn { .. } => self.plain(ty, 0, 1, TypeKind::Opaque),
            TyKind::Slice(element) => {
                let align = self.layout(element)?.align;
                self.plain(ty, 0, align, TypeKind::Opaque)
            }
            TyKind::Array(element, length) => {
                let (element, count) = (self.layout(element)?, array_length(length)?);
                let size = element
                    .size
                    .checked_mul(count)
                    .filter(|&size| size < LARGEST)
                    .ok_or_else(|| reason!("an array of {count} elements"))?;
                let array = self.plain(
                    ty,
                    size,
                    element.align,
                    TypeKind::Array { element: element.id, count },
                );
                Layout {
                    is_inhabited: element.is_inhabited || count == 0,
                    is_guaranteed: element.is_guaranteed,
                    ..array
                }
            }
            TyKind::Tuple(_) | TyKind::Closure { .. } => self.record(ty, None)?,
            TyKind::StandIn { .. } | TyKind::Adt { .. }
                if self.metadata(ty)? == Metadata::None
                    && let Some(model) = self.representation(ty) =>
            {
                let model = self.layout(&model)?;
                let kind = self.program.types[model.id].kind.clone();
                Layout {
                    id: self.ir_type(ty, model.size, kind),
                    fields: vec![Vec::new()],
                    is_guaranteed: model.is_guaranteed && !self.is_opaque(ty),
                    ..(*model).clone()
                }
            }
            TyKind::Adt { def, .. } => {
                let item = self.store.item(*def);
                match &item.kind {
                    ItemKind::Adt(adt) if adt.repr.simd => return Err(self.no_model(ty)),
                    ItemKind::Adt(adt) if adt.kind == AdtKind::Enum => {
                        self.enumeration(ty, &item)?
                    }
                    ItemKind::Adt(_) => self.record(ty, Some(&item))?,
                    ItemKind::ForeignType => self.empty(ty),
                    // No value of such a type can be looked into, so any size will do.
                    ItemKind::Unknown(_)
                        if self.is_model(*def) && self.metadata(ty)? == Metadata::None =>
                    {
                        Layout { is_guaranteed: false, ..self.scalar(ty, word, TypeKind::Scalar) }
                    }
                    _ => return Err(self.no_model(ty)),
                }
            }
            _ => return Err(self.no_model(ty)),
        })
    }

    fn ir_type(&mut self, ty: &Ty, size: u64, kind: TypeKind) -> TypeId {
        let named = match ty.kind() {
            TyKind::Adt { def, args, .. }
                if matches!(&*self.std_path(*def), "stand_in::Payload" | "opaque::Contents") =>
            {
                &args[0]
            }
            _ => ty,
        };
        self.program.add_type(Type { name: self.store.display(named).into(), size, kind })
    }

    fn plain(&mut self, ty: &Ty, size: u64, align: u64, kind: TypeKind) -> Layout {
        Layout {
            size,
            align,
            id: self.ir_type(ty, size, kind),
            fields: vec![Vec::new()],
            is_scalar: false,
            is_union: false,
            is_inhabited: true,
            is_guaranteed: true,
            tag: Tag::Single(0),
            discriminants: vec![0],
            niche: None,
        }
    }

    fn empty(&mut self, ty: &Ty) -> Layout {
        self.plain(ty, 0, 1, TypeKind::Record(Vec::new()))
    }

    fn scalar(&mut self, ty: &Ty, size: u8, kind: TypeKind) -> Layout {
        let align = if size == 8 { self.wide_alignment() } else { size };
        Layout { is_scalar: true, ..self.plain(ty, size.into(), align.into(), kind) }
    }

    /// The models are compiled for the target, so they know how it aligns eight bytes.
    fn wide_alignment(&self) -> u8 {
        match &self.store.item(self.store.std_type("marker::WideAlignment")).kind {
            ItemKind::Alias { ty: Some(ty), .. } if Ty::primitive("u32").as_ref() == Some(ty) => 4,
            _ => 8,
        }
    }

    fn pointer(&mut self, ty: &Ty, pointee: &Ty) -> Lowered<Layout> {
        let thin = Ty::pointer(false, Ty::unit());
        let (name, second) = match self.metadata(pointee)? {
            Metadata::None => return Ok(self.scalar(ty, self.word, TypeKind::Pointer)),
            Metadata::Length => ("length", Ty::usize()),
            Metadata::Vtable => ("vtable", thin.clone()),
        };
        let word = u64::from(self.word);
        let fields = vec![
            Field { name: "data".into(), offset: 0, ty: self.layout(&thin)?.id },
            Field { name: name.into(), offset: word, ty: self.layout(&second)?.id },
        ];
        Ok(self.plain(ty, 2 * word, word, TypeKind::Record(fields)))
    }

    fn place_fields(
        &mut self,
        types: &[Ty],
        repr: &Repr,
        order: Order,
        start: u64,
    ) -> Lowered<Placed> {
        let layouts = types.iter().map(|ty| self.layout(ty)).collect::<Lowered<Vec<_>>>()?;
        let align_of = |index: usize| layouts[index].align.min(repr.packed.unwrap_or(u64::MAX));
        let mut sequence: Vec<usize> = (0..types.len()).collect();
        let movable = types.len().saturating_sub(usize::from(order == Order::FallingButLast));
        match order {
            Order::Falling | Order::FallingButLast => {
                sequence[..movable].sort_by_key(|&index| std::cmp::Reverse(align_of(index)))
            }
            Order::Rising => sequence.sort_by_key(|&index| align_of(index)),
            Order::Declared | Order::Overlaid => {}
        }
        let mut fields: Vec<_> = types.iter().map(|ty| (0, ty.clone())).collect();
        let (mut end, mut align) = (start, repr.align.unwrap_or(1));
        for index in sequence {
            let offset =
                if order == Order::Overlaid { 0 } else { end.next_multiple_of(align_of(index)) };
            fields[index].0 = offset;
            end = end.max(offset + layouts[index].size);
            align = align.max(align_of(index));
            if end >= LARGEST {
                return Err("a type that is larger than memory".into());
            }
        }
        Ok(Placed { fields, layouts, end, align })
    }

    /// A struct, a union, a tuple or a closure.
    fn record(&mut self, ty: &Ty, item: Option<&Item>) -> Lowered<Layout> {
        let adt = item.and_then(Item::as_adt);
        let repr = adt.map(|adt| adt.repr.clone()).unwrap_or_default();
        let is_union = adt.is_some_and(|adt| adt.kind == AdtKind::Union);
        let is_sized = self.metadata(ty)? == Metadata::None;
        let may_unsize = !is_sized
            || item
                .is_some_and(|item| item.generics.params.iter().any(|param| param.maybe_unsized));
        let order = match () {
            () if is_union => Order::Overlaid,
            () if repr.c => Order::Declared,
            () if may_unsize => Order::FallingButLast,
            () => Order::Falling,
        };
        let types = self.variants(ty)?.concat();
        let placed = self.place_fields(&types, &repr, order, 0)?;
        let size = if is_sized { placed.end.next_multiple_of(placed.align) } else { placed.end };
        let name = self.std_name(ty);
        let niche = match &*name {
            "ptr::NonNull" => Some(Niche { offset: 0, size: self.word }),
            "num::NonZero" => Some(Niche { offset: 0, size: size as u8 }),
            "cell::UnsafeCell" => None,
            _ => placed.niche().filter(|_| !is_union),
        };
        // C passes a struct of one scalar as a struct.
        let is_scalar = is_sized
            && !repr.c
            && size > 0
            && placed.occupied().all(|(_, field)| field.is_scalar && field.size == size);
        let is_guaranteed = (repr.c || placed.occupied().count() <= 1)
            && placed.occupied().all(|(_, field)| field.is_guaranteed);
        let is_wrapper = repr.transparent || !name.is_empty() || adt.is_none();
        let kind = match placed.occupied().next() {
            _ if !is_sized => TypeKind::Opaque,
            Some((_, only)) if is_scalar && is_wrapper => self.program.types[only.id].kind.clone(),
            _ => TypeKind::Record(ir_fields(&placed, item, 0)),
        };
        Ok(Layout {
            is_scalar,
            is_union,
            is_inhabited: is_union || placed.is_inhabited(),
            is_guaranteed,
            niche,
            ..Layout {
                fields: vec![placed.fields.clone()],
                ..self.plain(ty, size, placed.align, kind)
            }
        })
    }

    fn enumeration(&mut self, ty: &Ty, item: &Item) -> Lowered<Layout> {
        let adt = item.as_adt().ok_or_else(|| self.no_model(ty))?;
        let repr = &adt.repr;
        let discriminants: Option<Vec<u128>> =
            adt.variants.iter().map(|variant| variant.discriminant).collect();
        let discriminants = discriminants.ok_or_else(|| {
            reason!("the discriminants of `{}`, which are too complex", item.name)
        })?;
        let types = self.variants(ty)?;
        let place = |cx: &mut Self, order, start| {
            types
                .iter()
                .map(|fields| cx.place_fields(fields, repr, order, start))
                .collect::<Lowered<Vec<_>>>()
        };
        let mut variants = place(self, Order::Falling, 0)?;
        let mut align = variants.iter().map(|variant| variant.align).max().unwrap_or(1);
        let is_fixed = repr.c || repr.int.is_some();

        let present: Vec<usize> = (0..variants.len())
            .filter(|&index| variants[index].is_inhabited() || !variants[index].is_empty())
            .collect();
        let niche_of = |empty: usize, full: usize| {
            let niche = variants[full].niche().filter(|_| variants[empty].is_empty())?;
            Some(Tag::Niche { niche, empty, full })
        };
        let untagged = match present[..] {
            _ if is_fixed => None,
            [] => Some(Tag::Single(0)),
            [only] => Some(Tag::Single(only)),
            [first, second] => niche_of(first, second).or(niche_of(second, first)),
            _ => None,
        };
        let tag = untagged.unwrap_or_else(|| self.direct_tag(repr, &discriminants));
        let mut fields = Vec::new();
        if let Tag::Direct { size, .. } = tag {
            let tag_layout =
                self.layout(&Ty::new(TyKind::Int(IntTy { signed: false, size: Some(size) })))?;
            let start =
                if repr.c { tag_layout.size.next_multiple_of(align) } else { tag_layout.size };
            variants = place(self, if is_fixed { Order::Declared } else { Order::Rising }, start)?;
            align = align.max(tag_layout.align);
            fields.push(Field { name: "discriminant".into(), offset: 0, ty: tag_layout.id });
        }
        let size =
            variants.iter().map(|variant| variant.end).max().unwrap_or(0).next_multiple_of(align);
        for (index, variant) in variants.iter().enumerate() {
            fields.extend(ir_fields(variant, Some(item), index));
        }

        let occupied: Vec<&Layout> =
            variants.iter().flat_map(Placed::occupied).map(|(_, field)| field).collect();
        let scalar_kind = match (tag, &occupied[..]) {
            (Tag::Direct { size: tag_size, .. }, []) if size == u64::from(tag_size) => {
                Some(TypeKind::Scalar)
            }
            (Tag::Single(_) | Tag::Niche { .. }, [only]) if only.is_scalar && only.size == size => {
                Some(self.program.types[only.id].kind.clone())
            }
            _ => None,
        };
        let is_simple = match tag {
            Tag::Direct { .. } => is_fixed || occupied.is_empty(),
            Tag::Single(_) | Tag::Niche { .. } => occupied.len() <= 1,
        };
        Ok(Layout {
            is_scalar: scalar_kind.is_some(),
            is_inhabited: variants.iter().any(Placed::is_inhabited),
            is_guaranteed: is_simple && occupied.iter().all(|field| field.is_guaranteed),
            niche: if let Tag::Single(only) = tag {
                variants.get(only).and_then(Placed::niche)
            } else {
                None
            },
            tag,
            discriminants,
            fields: variants.iter().map(|variant| variant.fields.clone()).collect(),
            ..self.plain(ty, size, align, scalar_kind.clone().unwrap_or(TypeKind::Record(fields)))
        })
    }

    fn direct_tag(&self, repr: &Repr, discriminants: &[u128]) -> Tag {
        if let Some(int) = repr.int {
            return Tag::Direct { size: self.int_size(int), signed: int.signed };
        }
        let signed = discriminants.iter().any(|&value| (value as i128) < 0);
        let fits = |size: &u8| {
            let spare = 128 - 8 * u32::from(*size);
            discriminants.iter().all(|&value| {
                if signed {
                    ((value << spare) as i128 >> spare) as u128 == value
                } else {
                    value << spare >> spare == value
                }
            })
        };
        let sizes: &[u8] = if repr.c { &[4, 8] } else { &[1, 2, 4, 8] };
        Tag::Direct { size: sizes.iter().copied().find(fits).unwrap_or(16), signed }
    }
}

fn ir_fields(placed: &Placed, item: Option<&Item>, variant: usize) -> Vec<Field> {
    let declared = item.and_then(Item::as_adt).map(|adt| &adt.variants[variant].fields);
    let name = |index: usize| -> Text {
        declared.map_or_else(|| index.to_string().into(), |fields| fields[index].name.clone())
    };
    let fields = placed
        .fields
        .iter()
        .zip(&placed.layouts)
        .enumerate()
        .filter(|(_, (_, layout))| layout.size > 0);
    fields
        .map(|(index, ((offset, _), layout))| Field {
            name: name(index),
            offset: *offset,
            ty: layout.id,
        })
        .collect()
}
